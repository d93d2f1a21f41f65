/** Reads byte ranges from the kernel, in few messages of moderate size. */

import { LARGEST_MESSAGE, type Read, type ReadResult } from "../src/host/notebook-protocol";
import type { KernelReply, Model } from "./model";

const MESSAGES_UNDER_WAY = 4;
const READS_IN_A_MESSAGE = 256;
/** After this long without a reply, the user is told what the view waits for. */
const PATIENCE_MS = 2000;
/** While there is no reply, an empty request goes out this often. */
const PROBE_EVERY_MS = 10_000;

export type KernelStatus = "ready" | "busy" | "gone";

interface Pending {
  read: Read;
  resolve(result: ReadResult): void;
}

const GONE = { failure: "its kernel has ended. Run the cell again." };

export class Kernel {
  status: KernelStatus = "ready";
  // `crypto.randomUUID` is missing on plain http.
  readonly #client = crypto.getRandomValues(new BigUint64Array(1)).join();
  readonly #underWay = new Map<number, Pending[]>();
  #queue: Pending[] = [];
  #lastId = 0;
  #silence: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly model: Model,
    private readonly onStatus: (status: KernelStatus) => void,
  ) {
    model.on("msg:custom", (reply, buffers) => this.#receive(reply, buffers));
    // ipywidgets fires this event when the kernel restarts.
    model.on("comm_live_update", () => this.close());
  }

  /** The range must not be longer than `LARGEST_MESSAGE`. */
  read(read: Read): Promise<ReadResult> {
    if (this.status === "gone") return Promise.resolve(GONE);
    return new Promise((resolve) => {
      this.#queue.push({ read, resolve });
      this.#sendQueued();
    });
  }

  /** Fails all reads, now and later. */
  close(): void {
    clearTimeout(this.#silence);
    for (const { resolve } of [...this.#underWay.values(), this.#queue].flat()) resolve(GONE);
    this.#underWay.clear();
    this.#queue = [];
    this.#setStatus("gone");
  }

  #sendQueued(): void {
    while (this.#queue.length > 0 && this.#underWay.size < MESSAGES_UNDER_WAY) {
      let bytes = 0;
      const firstLeft = this.#queue.findIndex(({ read }, index) => {
        bytes += read.end - read.start;
        return index === READS_IN_A_MESSAGE || (index > 0 && bytes > LARGEST_MESSAGE);
      });
      const batch = this.#queue.splice(0, firstLeft < 0 ? this.#queue.length : firstLeft);
      if (this.#underWay.size === 0) this.#awaitReply(PATIENCE_MS);
      this.#underWay.set(this.#lastId + 1, batch);
      this.#send(batch.map(({ read }) => read));
    }
  }

  #send(reads: Read[]): void {
    try {
      this.model.send({ client: this.#client, id: ++this.#lastId, reads });
    } catch {
      this.close();
    }
  }

  #awaitReply(delay: number): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => {
      this.#setStatus("busy");
      this.#awaitReply(PROBE_EVERY_MS);
      this.#send([]);
    }, delay);
  }

  #receive({ client, id, results }: KernelReply, buffers: DataView[]): void {
    if (client !== this.#client || this.status === "gone") return;
    const batch = this.#underWay.get(id);
    this.#underWay.delete(id);
    results.forEach((result, index) => {
      const { buffer, byteOffset, byteLength } = buffers[index] ?? new Uint8Array();
      // The bytes are copied, since posting a view would copy the whole message behind it.
      const bytes = new Uint8Array(buffer, byteOffset, byteLength).slice();
      batch?.[index]?.resolve("failure" in result ? result : { ...result, bytes });
    });
    // The kernel replies in order. So an earlier request was lost, to an interrupt or a broken
    // connection, and is made again.
    for (const [earlier, lost] of this.#underWay) {
      if (earlier > id) break;
      this.#underWay.delete(earlier);
      this.#queue.unshift(...lost);
    }
    this.#setStatus("ready");
    if (this.#underWay.size > 0) this.#awaitReply(PATIENCE_MS);
    else clearTimeout(this.#silence);
    this.#sendQueued();
  }

  #setStatus(status: KernelStatus): void {
    if (status === this.status) return;
    this.status = status;
    this.onStatus(status);
  }
}
