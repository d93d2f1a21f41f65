/** The page's handle on a worker. */

import { serveBlobs } from "../host/blob-reading";
import type { Progress } from "../host/traffic";
import type { Call, Methods, News, Reply } from "../worker/worker";
import CoreWorker from "../worker/worker?worker&inline";
import { wasm } from "./assets";

const TRAPPED =
  "Callscope's core stopped, most likely because the profile needs more than the 4 GiB of memory " +
  "that a browser gives it.";

/** What a call is rejected with when its worker was stopped on purpose. */
export class Stopped extends Error {}

let compiled: Promise<WebAssembly.Module> | undefined;

/** After a failure, the next call tries again. */
function compile(): Promise<WebAssembly.Module> {
  // Not compileStreaming: many static hosts don't know the media type that it insists on.
  compiled ??= wasm()
    .then(async (blob) => WebAssembly.compile(await blob.arrayBuffer()))
    .catch((error) => {
      compiled = undefined;
      throw error;
    });
  return compiled;
}

export class Core {
  onProgress: (progress: Progress) => void = () => {};
  onWork: (news: News) => void = () => {};
  /** Without a handler, the calls that wait are rejected with an explanation. */
  onTrap: ((explanation: Error) => void) | undefined;
  readonly #worker = new CoreWorker();
  readonly #blobs = new MessageChannel();
  readonly #waiting = new Map<
    number,
    { resolve(result: unknown): void; reject(error: Error): void }
  >();
  readonly #started: Promise<unknown>;
  #lastId = 0;
  #end: Error | undefined;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data);
    this.#worker.onerror = () =>
      this.stop(new Error("The browser didn't start Callscope's worker."));
    serveBlobs(this.#blobs.port1);
    this.#started = compile().then((module) =>
      this.#send("start", [module, this.#blobs.port2], [this.#blobs.port2]),
    );
    // The first call reports a failure.
    this.#started.catch(() => {});
  }

  async call<Name extends keyof Methods>(
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    await this.#started;
    return (await this.#send(method, args)) as Awaited<ReturnType<Methods[Name]>>;
  }

  /** Takes effect at once, also in the middle of a long read, and gives all memory back. */
  stop(reason: Error = new Stopped()): void {
    this.#worker.terminate();
    this.#blobs.port1.close();
    this.#end = reason;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  #send(method: keyof Methods, args: unknown[], transfer: Transferable[] = []): Promise<unknown> {
    if (this.#end) return Promise.reject(this.#end);
    const call: Call = { id: ++this.#lastId, method, args };
    this.#worker.postMessage(call, transfer);
    return new Promise((resolve, reject) => this.#waiting.set(call.id, { resolve, reject }));
  }

  #receive(reply: Reply): void {
    if ("progress" in reply) {
      this.onProgress(reply.progress);
    } else if ("news" in reply) {
      this.onWork(reply.news);
    } else if ("result" in reply) {
      this.#waiting.get(reply.id)?.resolve(reply.result);
    } else if (reply.isTrap) {
      this.stop(this.onTrap ? new Stopped() : new Error(TRAPPED));
      this.onTrap?.(new Error(TRAPPED));
    } else {
      this.#waiting.get(reply.id)?.reject(new Error(reply.error));
    }
    if ("id" in reply) this.#waiting.delete(reply.id);
  }
}
