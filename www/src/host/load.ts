/** Drives the core's loader, and fetches what it asks for between its steps. */

import { type HostFile, Loader, type Session } from "../../pkg/callscope";
import { HostedFile } from "./files";
import type { Traffic } from "./traffic";

export async function load(files: HostFile[], traffic: Traffic): Promise<Session> {
  const loader = new Loader(files);
  let session = loader.step();
  while (!session) {
    await traffic.settled();
    session = loader.step();
  }
  loader.free();
  for (const file of files) if (file instanceof HostedFile) file.release();
  return session;
}
