import type { HostFile, RunOptions } from "../../pkg/callscope";
import type { HostedObject } from "./hosted-object";
import type { Traffic } from "./traffic";

/** A file at one address, or one that `publish` split into parts of `partSize` bytes. */
export class HostedFile implements HostFile {
  isIndex = false;
  argument: string;
  /** How its manifest asks for the files to be grouped. */
  options: RunOptions | undefined;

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
    const answers = this.parts.map((part, index) => {
      const offset = index * this.partSize;
      const isOutside = end <= offset || start - offset >= this.partSize;
      return isOutside || part.request(Math.max(start - offset, 0), end - offset);
    });
    const isAtHand = answers.every(Boolean);
    if (isAtHand) this.traffic.willRead(Math.min(end, this.size ?? start) - start);
    return isAtHand;
  }

  read(start: number, length: number): Uint8Array {
    const part = this.parts[Math.floor(start / this.partSize)];
    const bytes = part?.read(start % this.partSize, length) ?? new Uint8Array();
    this.traffic.didRead(bytes.length);
    return bytes;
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

  release(allowance: number): number {
    return this.parts.reduce((kept, part) => kept + part.release(allowance - kept), 0);
  }
}

export function withPath(file: HostedFile, error: Error): Error {
  error.message = `${file.path}: ${error.message}`;
  return error;
}
