import type { HostFile, RunOptions } from "../../pkg/callscope";
import { type HostedObject, LARGEST_DOWNLOAD } from "./hosted-object";
import type { Traffic } from "./traffic";
import { HostError } from "./transfer";

const WINDOW = 32 << 20;

const NOT_STREAMED =
  "it is larger than 2 GiB. From a host, only databases, XML and plain lines of text are read at " +
  "that size. Download it, and open the copy.";

/** A file at one address, or one that `publish` split into parts of `partSize` bytes. */
export class HostedFile implements HostFile {
  isIndex = false;
  isListed = false;
  argument: string;
  /** How its manifest asks for the files to be grouped. */
  options: RunOptions | undefined;
  /** Whether it is too large to be held whole, and is fetched a window at a time as it is read. */
  #isStreamed = false;
  #lastRead = 0;

  constructor(
    readonly path: string,
    readonly chosen: boolean,
    readonly parts: HostedObject[],
    private readonly traffic: Traffic,
    private readonly partSize = Number.MAX_SAFE_INTEGER,
  ) {
    this.argument = path;
  }

  get size(): number | undefined {
    const last = this.parts.at(-1)?.size;
    return last === undefined ? undefined : (this.parts.length - 1) * this.partSize + last;
  }

  request(start: number, end: number): boolean {
    if (end === Number.POSITIVE_INFINITY && (this.size ?? 0) > LARGEST_DOWNLOAD) {
      this.#isStreamed = true;
      return true;
    }
    if (this.#isStreamed && !this.#overParts(start, end, (part, from, to) => part.has(from, to))) {
      for (const [index, part] of this.parts.entries()) {
        part.dropBefore(this.#lastRead - index * this.partSize);
      }
      end = Math.max(end, start + WINDOW);
    }
    const isAtHand = this.#overParts(start, end, (part, from, to) => part.request(from, to));
    if (isAtHand) this.traffic.willRead(Math.min(end, this.size ?? start) - start);
    return isAtHand;
  }

  /** Asks each part that holds some of the range, and returns whether all say yes. */
  #overParts(
    start: number,
    end: number,
    ask: (part: HostedObject, start: number, end: number) => boolean,
  ): boolean {
    const answers = this.parts.map((part, index) => {
      const offset = index * this.partSize;
      const isOutside = end <= offset || start - offset >= this.partSize;
      return isOutside || ask(part, Math.max(start - offset, 0), end - offset);
    });
    return answers.every(Boolean);
  }

  read(start: number, length: number): Uint8Array {
    const part = this.parts[Math.floor(start / this.partSize)];
    const at = start % this.partSize;
    if (this.#isStreamed && part?.has(at, at + 1) === false) throw new Error(NOT_STREAMED);
    if (part?.failure) this.#report(part, part.failure);
    const bytes = part?.read(at, length) ?? new Uint8Array();
    this.#lastRead = start;
    this.traffic.didRead(bytes.length);
    return bytes;
  }

  #report({ url }: HostedObject, { message }: Error): void {
    // Without its index, a profile is slower to open, and no different.
    if (!this.isIndex) this.traffic.failedReads.add(url, `${this.path}: ${message}`);
  }

  /** Downloads the file up to the byte `end`, or all of it. */
  async blob(end = Number.POSITIVE_INFINITY): Promise<Blob> {
    while (!this.request(0, end)) await this.traffic.settled();
    const failure = this.parts.find((part) => part.failure)?.failure;
    if (failure) throw withPath(this, failure);
    const chunks: Uint8Array[] = [];
    for (let offset = 0; offset < end; ) {
      const bytes = this.read(offset, end - offset);
      if (bytes.length === 0) break;
      chunks.push(bytes);
      offset += bytes.length;
    }
    return new Blob(chunks as BlobPart[]);
  }

  forgetFailure(): void {
    for (const part of this.parts) part.failure = undefined;
  }

  release(allowance: number): number {
    return this.parts.reduce((kept, part) => kept + part.release(allowance - kept), 0);
  }
}

export function withPath(file: HostedFile, error: Error): Error {
  const message = `${file.path}: ${error.message}`;
  return error instanceof HostError ? new HostError(error.reason, message) : new Error(message);
}
