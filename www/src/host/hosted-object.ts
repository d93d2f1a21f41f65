/** The bytes at one address, fetched by range where the host allows it, and kept for reading. */

import { KERNEL_ORIGIN, transferFromKernel } from "./kernel";
import { joinNeighbours, Pieces } from "./pieces";
import type { Traffic } from "./traffic";
import {
  type Answer,
  type Cause,
  explainSilence,
  HostError,
  hasCause,
  type Span,
  transfer,
} from "./transfer";

/** The most that is downloaded of a file at once. */
export const LARGEST_DOWNLOAD = 2 * 2 ** 30;
/**
 * The core detects a format from this many bytes. If no more are wanted, the download from a host
 * without ranges is cut off early.
 */
export const HEAD = 16 << 10;

const CHANGED =
  "it changed on the server while it was being read, or doesn't match its manifest. Reload the " +
  "page once it is complete.";

export class HostedObject {
  #pieces = new Pieces();
  /** What the core's current step has asked for so far. */
  #wanted: Span[] = [];
  #underWay: Span[] = [];
  #hasAnswered = false;
  #hasRanges: boolean | undefined;
  #lastModified: string | null = null;
  #etag: string | null = null;
  /** The file ends here or before. */
  #endsBy = Number.POSITIVE_INFINITY;
  failure: Error | undefined;

  constructor(
    readonly url: URL,
    public size: number | undefined,
    private readonly traffic: Traffic,
    /**
     * Unless the file is expected, a first request that gets no answer is not repeated: it may well
     * not exist.
     */
    private readonly presence: "expected" | "guessed" = "expected",
    /** For a file that need not exist, how its host says that one doesn't. It then counts as empty. */
    private readonly signsOfAbsence: Cause[] = [],
  ) {}

  /**
   * Whether the range can be read now. After a failure it can: `read` then throws, and the core
   * says which file it was.
   */
  has(start: number, end: number): boolean {
    return !this.#missing(start, end);
  }

  #missing(start: number, end: number): Span | undefined {
    if (this.failure) return undefined;
    return this.#pieces.missing({ start, end: Math.min(end, this.size ?? this.#endsBy) });
  }

  /** As `has`, but what is missing is fetched. */
  request(start: number, end: number): boolean {
    const missing = this.#missing(start, end);
    if (!missing) return true;
    if (!this.#underWay.some((span) => span.start <= missing.start && missing.end <= span.end)) {
      const isWhole = this.#hasRanges === false || end === Number.POSITIVE_INFINITY;
      this.#wanted.push(isWhole ? { start: 0, end: Number.POSITIVE_INFINITY } : missing);
      if (this.#wanted.length === 1) this.traffic.afterStep(() => this.#fetchWanted());
    }
    return false;
  }

  read(start: number, length: number): Uint8Array {
    if (this.failure) throw this.failure;
    const bytes = this.#pieces.read(start, length);
    if (bytes) return bytes;
    if (start >= (this.size ?? this.#endsBy)) return new Uint8Array();
    throw new Error(`byte ${start} was read before it was fetched. This is a fault in Callscope.`);
  }

  /**
   * Drops the bytes that can be fetched again, unless they fit in `allowance`. Returns how many of
   * those it keeps.
   */
  release(allowance: number): number {
    this.failure = undefined;
    if (this.#hasRanges === false) return 0;
    if (this.#pieces.byteCount > allowance) this.#pieces = new Pieces();
    return this.#pieces.byteCount;
  }

  dropBefore(offset: number): void {
    this.#pieces.dropBefore(offset);
  }

  #fetchWanted(): void {
    for (const span of joinNeighbours(this.#wanted.splice(0))) {
      this.#underWay.push(span);
      this.traffic.track(this.#fetch(span), Math.min(span.end, this.size ?? span.end) - span.start);
    }
  }

  async #fetch(span: Span): Promise<void> {
    const range = span.end === Number.POSITIVE_INFINITY ? undefined : span;
    const [isFirst, isGuess] = [!this.#hasAnswered, this.presence !== "expected"];
    const exchange = this.url.origin === KERNEL_ORIGIN ? transferFromKernel : transfer;
    const ask = (range: Span | undefined, attemptsOnSilence?: number) =>
      exchange(this.url, {
        range,
        atMost: span.end <= HEAD ? HEAD : LARGEST_DOWNLOAD,
        needsAll: span.end > HEAD,
        attemptsOnSilence,
        onBytes: (count) => this.traffic.received(count),
      });
    // A range of a file that is stored compressed fails, or comes back in another length.
    const askForWhole = async (error: Error) => {
      if (isGuess && hasCause(error, "silent")) throw error;
      if (!isFirst || !hasCause(error, "silent", "broken")) throw error;
      return await ask(undefined, 1).catch(async () => {
        throw hasCause(error, "silent") ? await explainSilence(this.url, error) : error;
      });
    };
    try {
      const answer = await ask(range, isFirst ? (isGuess ? 1 : 2) : undefined).catch(askForWhole);
      this.#hasAnswered = true;
      this.#keep(answer.status === 206 && isDecoded(answer) ? await ask(undefined) : answer, range);
      this.traffic.failedReads.remove(this.url);
    } catch (error) {
      if (!this.#hasAnswered && hasCause(error, ...this.signsOfAbsence)) this.size = 0;
      else this.failure = error as Error;
    } finally {
      this.#underWay = this.#underWay.filter((other) => other !== span);
    }
  }

  #keep(answer: Answer, range: Span | undefined): void {
    const { status, headers, length } = answer;
    let start = 0;
    if (status === 200) {
      if (range) this.#hasRanges = false;
      if (answer.isComplete) this.#learnSize(length);
    } else if (range && status === 206) {
      start = range.start;
      this.#hasRanges = true;
      this.#etag = unchanged(this.#etag, headers.get("ETag"));
      // The browser hides this header of another origin, unless the host exposes it.
      const [, first, total] = /(\d+)-\d+\/(\d+)?/.exec(headers.get("Content-Range") ?? "") ?? [];
      if (length === 0 || (first !== undefined && Number(first) !== start)) {
        throw new HostError("other", "the server sent other bytes than were asked for.");
      }
      if (total !== undefined) this.#learnSize(Number(total));
      // With a size of `*`, a short answer may be the host's limit, so a later 416 tells the end.
      else if (first === undefined && start + length < range.end) this.#learnSize(start + length);
    } else {
      // 416: the file ends before the range.
      if (this.size !== undefined) throw new HostError("other", CHANGED);
      this.#endsBy = range?.start ?? 0;
      if (this.#endsBy === 0 || this.#pieces.read(this.#endsBy - 1, 1)) this.size = this.#endsBy;
      return;
    }
    this.#lastModified = unchanged(this.#lastModified, headers.get("Last-Modified"));
    this.#pieces.insert(start, answer.chunks);
  }

  #learnSize(size: number): void {
    if (this.size !== undefined && this.size !== size) throw new HostError("other", CHANGED);
    this.size = size;
  }
}

function isDecoded({ headers, length }: Answer): boolean {
  const announced = headers.get("Content-Length");
  const encoding = headers.get("Content-Encoding") ?? "identity";
  return encoding !== "identity" || (announced !== null && Number(announced) !== length);
}

function unchanged(known: string | null, seen: string | null): string | null {
  if (known !== null && seen !== null && known !== seen) throw new HostError("other", CHANGED);
  return known ?? seen;
}
