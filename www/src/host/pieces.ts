/** Ranges of one file: those that are at hand, and how few requests can bring the others. */

import type { Span } from "./transfer";

/**
 * A gap up to this size is fetched too, since the headers of another request and its answer would
 * take as much.
 */
const LARGEST_GAP = 1 << 10;
/** Ranges are joined only up to this size, so that longer ones download in parallel. */
const LARGEST_JOINED = 1 << 20;

/** Spans that cover the same bytes, and the small gaps between them. */
export function joinNeighbours(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = joined.at(-1);
    if (last && end <= last.end) continue;
    if (last && start - last.end <= LARGEST_GAP && end - last.start <= LARGEST_JOINED)
      last.end = end;
    else joined.push({ start, end });
  }
  return joined;
}

interface Piece extends Span {
  bytes: Uint8Array;
}

export class Pieces {
  /** The pieces are in ascending order, and none overlaps another. */
  #list: Piece[] = [];

  get byteCount(): number {
    return this.#list.reduce((sum, { bytes }) => sum + bytes.length, 0);
  }

  /** Some bytes from `start` on, if the byte at `start` is at hand. */
  read(start: number, length: number): Uint8Array | undefined {
    const piece = this.#list[this.#firstEndingAfter(start)];
    if (!piece || piece.start > start) return undefined;
    return piece.bytes.subarray(start - piece.start, start - piece.start + length);
  }

  /** What is left of `span` without the start that is at hand. */
  missing({ start, end }: Span): Span | undefined {
    for (let index = this.#firstEndingAfter(start); start < end; index++) {
      const piece = this.#list[index];
      if (!piece || piece.start > start) return { start, end };
      start = piece.end;
    }
    return undefined;
  }

  insert(start: number, chunks: Uint8Array[]): void {
    let end = start;
    const added = chunks.map((bytes) => {
      end += bytes.length;
      return { start: end - bytes.length, end, bytes };
    });
    const [first, last] = [this.#firstEndingAfter(start), this.#firstEndingAfter(end)];
    this.#list = this.#list
      .slice(0, first)
      .concat(
        clip(this.#list[first], 0, start),
        added,
        clip(this.#list[last], end, Number.POSITIVE_INFINITY),
        this.#list.slice(last + 1),
      );
  }

  dropBefore(offset: number): void {
    this.#list = this.#list.slice(this.#firstEndingAfter(offset));
  }

  #firstEndingAfter(offset: number): number {
    let [low, high] = [0, this.#list.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#list[middle]?.end ?? 0) > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

function clip(piece: Piece | undefined, from: number, to: number): Piece[] {
  if (!piece) return [];
  const [start, end] = [Math.max(piece.start, from), Math.min(piece.end, to)];
  const bytes = piece.bytes.subarray(start - piece.start, end - piece.start);
  return start < end ? [{ start, end, bytes }] : [];
}
