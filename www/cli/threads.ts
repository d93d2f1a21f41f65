/** What the main thread and the command's worker share. */

import type { MessagePort } from "node:worker_threads";

export interface WorkerData {
  args: string[];
  /** Takes requests to the main thread, and brings their outcomes back. */
  http: MessagePort;
  /** Each is 0 or 1. */
  flags: Int32Array;
}

/** The positions in `flags`. */
export const FLAGS = { defersInterrupts: 0, isInterrupted: 1, hasOutcomes: 2 };
