/** Runs long work of the core in steps, between which the worker answers the page. */

import type { Session, Work } from "../../pkg/callscope";
import { workStep } from "../host/load";
import { files, traffic } from "./files";
import { reply } from "./messages";

/** Work that is over sooner than this shows no progress bar. */
const LONG_WORK_MS = 250;

let busySince: number | undefined;
let stepCount = 0;

export async function step(job: Pick<Session, "work" | "progress">): Promise<Work> {
  const work = await workStep(job, files, traffic, ++stepCount);
  busySince = work === "busy" ? (busySince ?? performance.now()) : undefined;
  if (busySince !== undefined && performance.now() - busySince > LONG_WORK_MS) {
    reply({ update: { progress: job.progress() } });
  }
  await answerWaitingCalls();
  return work;
}

/** A worker gets messages only between macrotasks. A timer would wait for at least 4 ms. */
export async function answerWaitingCalls(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(undefined);
  });
  port1.close();
}
