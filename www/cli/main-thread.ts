/** Starts the command's worker, hears signals for it, and makes its HTTP requests. */

import { MessageChannel, Worker } from "node:worker_threads";
import type { NodeRequest } from "../pkg/callscope";
import { explainTrap, isTrap } from "../src/host/trap";
import { fetchAll } from "./http";
import { FLAGS, type WorkerData } from "./threads";

export function startCommand(script: URL, args: string[]): void {
  const { port1: http, port2 } = new MessageChannel();
  const flags = new Int32Array(new SharedArrayBuffer(4 * Object.keys(FLAGS).length));
  const workerData: WorkerData = { args, http: port2, flags };
  // The worker writes to the descriptors itself. Node's streams would make them non-blocking.
  const options = { stdout: true, stderr: true, trackUnmanagedFds: false };
  const worker = new Worker(script, { workerData, transferList: [port2], ...options });

  http.on("message", async (requests: NodeRequest[]) => {
    http.postMessage(await fetchAll(requests));
    Atomics.store(flags, FLAGS.hasOutcomes, 1);
    Atomics.notify(flags, FLAGS.hasOutcomes);
  });

  let deferred: NodeJS.Signals | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      if (!Atomics.load(flags, FLAGS.defersInterrupts)) endBy(signal);
      deferred = signal;
      Atomics.store(flags, FLAGS.isInterrupted, 1);
    });
  }
  worker.on("error", (error) => {
    // Only the name of a trap's class comes through from the worker.
    const hasTrapped = isTrap(error) || error.name === "RuntimeError";
    console.error(`callscope: ${hasTrapped ? explainTrap(error.message) : error.message}`);
  });
  worker.on("exit", (status) => (deferred ? endBy(deferred) : process.exit(status)));
}

/** A shell stops its script only if the process has died of the signal. */
function endBy(signal: NodeJS.Signals): void {
  process.removeAllListeners(signal).kill(process.pid, signal);
}
