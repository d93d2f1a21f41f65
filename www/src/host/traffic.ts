/** The fetches and reads of one experiment: what is under way, and how far it has come. */

import { FailedReads } from "./failed-reads";

export interface Progress {
  phase: "Downloading" | "Reading";
  done: number;
  /** The total is infinite while a size is unknown. */
  total: number;
}

export class Traffic {
  readonly failedReads = new FailedReads();
  #underWay = new Set<Promise<void>>();
  #starts: (() => void)[] = [];
  #expected = 0;
  #download: Progress = { phase: "Downloading", done: 0, total: 0 };
  #reading: Progress = { phase: "Reading", done: 0, total: 0 };

  constructor(private readonly onProgress: (progress: Progress) => void = () => {}) {}

  /** Counts a fetch of `size` bytes as under way until it resolves. It must not reject. */
  track(fetch: Promise<void>, size: number): void {
    if (this.#underWay.size === 0) this.#download = { ...this.#download, done: 0, total: 0 };
    this.#download.total += size;
    this.#underWay.add(fetch);
    fetch.then(() => this.#underWay.delete(fetch));
  }

  /**
   * Calls `start` once the core has asked for all that it needs next, and before anyone waits for
   * those bytes.
   */
  afterStep(start: () => void): void {
    if (this.#starts.push(start) === 1) queueMicrotask(() => this.#start());
  }

  #start(): void {
    for (const start of this.#starts.splice(0)) start();
  }

  async settled(): Promise<void> {
    this.#start();
    await Promise.all(this.#underWay);
  }

  received(count: number): void {
    this.#download.done += count;
    this.onProgress(this.#download);
  }

  /**
   * Sets the total for the progress at once, since the core announces many files only a few at a
   * time.
   */
  expect(count: number): void {
    this.#expected = count;
  }

  willRead(count: number): void {
    this.#reading.total += Math.max(count, 0);
  }

  didRead(count: number): void {
    this.#reading.done += count;
    this.onProgress({ ...this.#reading, total: Math.max(this.#reading.total, this.#expected) });
  }
}
