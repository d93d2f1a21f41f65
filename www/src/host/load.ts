/** Drives the core's loader, and fetches what it asks for between its steps. */

import { type HostFile, Loader, type Session } from "../../pkg/callscope";
import type { Traffic } from "./traffic";

/** `release` lets go of bytes that can be had again. */
type File = HostFile & { release?(): void };

export async function load(files: File[], traffic: Traffic): Promise<Session> {
  const loader = new Loader(files);
  let session = loader.step();
  while (!session) {
    await traffic.settled();
    session = loader.step();
  }
  loader.free();
  release(files);
  return session;
}

export function release(files: File[]): void {
  for (const file of files) file.release?.();
}
