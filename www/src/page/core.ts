/** The page's handle on a worker. */

import { signal } from "@preact/signals";
import type { Session } from "../../pkg/callscope";
import { serveBlobs } from "../host/blob-reading";
import { answerAt } from "../host/port-calls";
import type { Progress } from "../host/traffic";
import { explainTrap } from "../host/trap";
import type { Call, Callee, CallTraits, HelpRequest, Reply, WorkUpdate } from "../worker/messages";
import type { PROCEDURES } from "../worker/procedures";
import CoreWorker from "../worker/worker?worker&inline";
import { wasm } from "./assets";
import { HostFailure, Stopped } from "./errors";
import { isInNotebook, kernelPort } from "./notebook";
import { HELPER_COUNT, Pool } from "./pool";

type Procedures = { [Name in keyof typeof PROCEDURES]: (typeof PROCEDURES)[Name]["run"] };

/** The methods of `Session` that only give data. The others need a procedure in the worker. */
type Question = {
  [Name in Exclude<keyof Session, symbol | keyof Procedures | "work">]: ReturnType<
    Session[Name]
    // biome-ignore lint/suspicious/noConfusingVoidType: this matches methods that return nothing
  > extends void | Disposable
    ? never
    : Name;
}[Exclude<keyof Session, symbol | keyof Procedures | "work">];

/** These traits give the right answer to any question. Others only save time. */
const SAFE_TRAITS: CallTraits = { suitsPreview: false, startsWork: true };

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles the wasm once for all workers. After a failure, the next call tries again. */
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
  onWork: (update: WorkUpdate) => void = () => {};
  /** Says which hosted files the core has failed to read, until they can be read. */
  readonly failedRead = signal<string | undefined>(undefined);
  /**
   * Called when the core traps. Without a handler, the calls that wait are rejected with an
   * explanation.
   */
  onTrap: ((explanation: Error) => void) | undefined;
  readonly #worker = new CoreWorker();
  readonly #blobs = new MessageChannel();
  readonly #jobs = new MessageChannel();
  readonly #pool: Pool = new Pool(() => new Core());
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
    answerAt(this.#jobs.port1, (request: HelpRequest) => this.#pool.run(request));
    const ports = [this.#blobs.port2, this.#jobs.port2, ...(isInNotebook ? [kernelPort()] : [])];
    this.#started = compile().then((module) =>
      this.#send({ procedure: "start" }, [module, HELPER_COUNT, ...ports], ports),
    );
    // A failure to start is reported by the first call, which awaits this promise.
    this.#started.catch(() => {});
  }

  /** Runs one of the worker's procedures. */
  async call<Name extends keyof Procedures>(
    procedure: Name,
    ...args: Parameters<Procedures[Name]>
  ): Promise<Awaited<ReturnType<Procedures[Name]>>> {
    await this.#started;
    return (await this.#send({ procedure }, args)) as Awaited<ReturnType<Procedures[Name]>>;
  }

  /** Calls a method of the worker's `Session`. */
  async ask<Name extends Question>(
    question: Name | ({ method: Name } & Partial<CallTraits>),
    ...args: Parameters<Session[Name]>
  ): Promise<ReturnType<Session[Name]>> {
    const callee = typeof question === "string" ? { method: question } : question;
    await this.#started;
    return (await this.#send({ ...SAFE_TRAITS, ...callee }, args)) as ReturnType<Session[Name]>;
  }

  /** Ends the worker at once, also in the middle of a long read, which frees all its memory. */
  stop(reason: Error = new Stopped()): void {
    this.#worker.terminate();
    this.#blobs.port1.close();
    this.#jobs.port1.close();
    this.#pool.stop();
    this.#end = reason;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  #send(callee: Callee, args: unknown[], transfer: Transferable[] = []): Promise<unknown> {
    if (this.#end) return Promise.reject(this.#end);
    const call: Call = { ...callee, id: ++this.#lastId, args };
    this.#worker.postMessage(call, transfer);
    return new Promise((resolve, reject) => this.#waiting.set(call.id, { resolve, reject }));
  }

  #receive(reply: Reply): void {
    if ("progress" in reply) {
      this.onProgress(reply.progress);
    } else if ("update" in reply) {
      this.onWork(reply.update);
    } else if ("failedRead" in reply) {
      this.failedRead.value = reply.failedRead;
    } else if ("result" in reply) {
      this.#waiting.get(reply.id)?.resolve(reply.result);
    } else if (reply.cause === "trap") {
      const explanation = new Error(explainTrap(reply.error));
      this.stop(this.onTrap ? new Stopped() : explanation);
      this.onTrap?.(explanation);
    } else {
      const Failure = reply.cause === "host" ? HostFailure : Error;
      this.#waiting.get(reply.id)?.reject(new Failure(reply.error));
    }
    if ("id" in reply) this.#waiting.delete(reply.id);
  }
}
