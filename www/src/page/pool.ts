/** The workers that help an experiment's worker to parse. They live only while there are jobs. */

import type { HelpRequest } from "../worker/messages";

interface Helper {
  call(procedure: "help", request: HelpRequest): Promise<ArrayBuffer>;
  stop(): void;
}

/** One core is left for the worker that joins the results, for which more than eight would wait. */
export const HELPER_COUNT = Math.max(1, Math.min(navigator.hardwareConcurrency - 1 || 1, 8));

/** A worker gives its memory back only by ending, but the next job often follows at once. */
const IDLE_MS = 300;

export class Pool {
  readonly #all = new Set<Helper>();
  /** Those that have no job, each with the timer that ends it. */
  readonly #idle = new Map<Helper, ReturnType<typeof setTimeout>>();
  readonly #queue: ((helper: Helper) => void)[] = [];

  constructor(private readonly newHelper: () => Helper) {}

  async run(request: HelpRequest): Promise<ArrayBuffer> {
    const helper = await new Promise<Helper>((resolve) => {
      this.#queue.push(resolve);
      this.#assign();
    });
    try {
      const result = await helper.call("help", request);
      this.#idle.set(
        helper,
        setTimeout(() => this.#end(helper), IDLE_MS),
      );
      return result;
    } catch (error) {
      this.#end(helper);
      throw error;
    } finally {
      this.#assign();
    }
  }

  stop(): void {
    this.#queue.length = 0;
    for (const helper of this.#all) this.#end(helper);
  }

  #assign(): void {
    const [idle] = this.#idle.keys();
    if (this.#queue.length === 0 || (!idle && this.#all.size >= HELPER_COUNT)) return;
    const helper = idle ?? this.newHelper();
    this.#wake(helper);
    this.#all.add(helper);
    this.#queue.shift()?.(helper);
  }

  #wake(helper: Helper): void {
    clearTimeout(this.#idle.get(helper));
    this.#idle.delete(helper);
  }

  #end(helper: Helper): void {
    this.#wake(helper);
    this.#all.delete(helper);
    helper.stop();
  }
}
