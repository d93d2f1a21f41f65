/** Drives the core's loader, and fetches what it asks for between its steps. */

import {
  type HostFile,
  Loader,
  type RunOptions,
  type Session,
  type Work,
} from "../../pkg/callscope";
import type { Traffic } from "./traffic";

/**
 * `release` drops the bytes that can be read again. It may keep up to `allowance`, and returns how
 * many it keeps.
 */
type File = HostFile & {
  release?(allowance: number): number;
  isIndex?: boolean;
  options?: RunOptions;
};

/**
 * With `previews`, the session may hold only the first screen of an index. `pause` is awaited
 * between the steps.
 */
export async function load(
  files: File[],
  traffic: Traffic,
  previews = false,
  pause?: () => Promise<void>,
): Promise<Session> {
  const own = (areIndexes: boolean) =>
    files.filter(({ isIndex = false }) => isIndex === areIndexes);
  // What one manifest asks for may not suit the files of another.
  const options = files[0]?.options;
  const isShared = files.every((file) => file.options === options);
  const loader = new Loader(own(false), own(true), previews, isShared ? options : undefined);
  let session = loader.step();
  while (!session) {
    await Promise.all([traffic.settled(), pause?.()]);
    session = loader.step();
  }
  loader.free();
  release(files);
  return session;
}

/** A pass over the sources reads gigabytes, so fetched bytes are dropped after this many steps. */
const STEPS_KEPT = 8;
/**
 * This many bytes are kept, since headers and all sources of a small database are needed again and
 * again.
 */
const BYTES_KEPT = 16 << 20;

/** Does the `count`th step of a job's work, and fetches what that asks for. */
export async function workStep(
  job: Pick<Session, "work">,
  files: File[],
  traffic: Traffic,
  count: number,
): Promise<Work> {
  const work = job.work();
  // What this step has requested is still under way, so it is not dropped.
  if (count % STEPS_KEPT === 0) release(files, BYTES_KEPT);
  await traffic.settled();
  return work;
}

export function release(files: File[], allowance = 0): void {
  for (const file of files) allowance -= file.release?.(allowance) ?? 0;
}
