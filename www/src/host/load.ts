/** Drives the core's loader, and fetches what it asks for between its steps. */

import { type HostFile, Loader, type Session, type Work } from "../../pkg/callscope";
import type { Traffic } from "./traffic";

/** `release` lets go of bytes that can be had again. */
type File = HostFile & { release?(): void; isIndex?: boolean };

/** With `previews`, the session may hold only the first screen of an index. */
export async function load(files: File[], traffic: Traffic, previews = false): Promise<Session> {
  const own = (areIndexes: boolean) =>
    files.filter(({ isIndex = false }) => isIndex === areIndexes);
  const loader = new Loader(own(false), own(true), previews);
  let session = loader.step();
  while (!session) {
    await traffic.settled();
    session = loader.step();
  }
  loader.free();
  release(files);
  return session;
}

/** A pass over the sources reads gigabytes, so what it has fetched is let go this often. */
const STEPS_KEPT = 8;

/** Does the session's `count`th step of work, and fetches what that asks for. */
export async function workStep(
  session: Session,
  files: File[],
  traffic: Traffic,
  count: number,
): Promise<Work> {
  const work = session.work();
  // What this step has requested is still under way, and so it stays.
  if (count % STEPS_KEPT === 0) release(files);
  await traffic.settled();
  return work;
}

export function release(files: File[]): void {
  for (const file of files) file.release?.();
}
