import type { HostFile, HostHelpers } from "../../pkg/callscope";
import { type BlobReader, canReadBlobs } from "./blob-reading";
import type { Traffic } from "./traffic";
import type { Span } from "./transfer";

export interface LocalFile {
  path: string;
  chosen: boolean;
  /** See `HostFile`. */
  argument?: string;
  isListed?: boolean;
  blob: Blob;
}

/** Up to this size, a range is read ahead. Larger ones are streamed, to keep them out of memory. */
const LARGEST_READ_AHEAD = 128 << 20;
const LARGEST_WHOLE_FILE_AHEAD = 8 << 20;
/**
 * Pieces up to this size are kept, since a file's start is read several times. Larger ones are
 * dropped once they are read.
 */
const LARGEST_KEPT = 64 << 10;
/**
 * A streamed file is read in pieces of this size, `PIECES_AHEAD` of them beyond what is asked for.
 */
const PIECE = 4 << 20;
const PIECES_AHEAD = 2;
/**
 * Slicing a blob is a blocking call to another process, so short ranges share blocks of this size.
 */
const BLOCK = 16 << 10;
/**
 * A worker that can read no Blob has no blocking read to fall back on. It gets each file whole from
 * the page, and keeps it.
 */
const HOLDS_WHOLE_FILES = !canReadBlobs();

interface Piece extends Span {
  /** The bytes are undefined while they are being read, and null if that failed. */
  bytes?: Uint8Array | null;
  /** The read in progress, until it is handed to `Traffic` to be waited for. */
  reading?: Promise<void>;
}

/**
 * Buffers to reuse for the next pieces. The garbage collector would let a hundred megabytes of them
 * pile up.
 */
let spares: ArrayBuffer[] = [];
const MOST_SPARES = 16;

/**
 * Any range of a local file can be read at any time, but a blocking read costs milliseconds however
 * small it is, and has half the throughput. So what the core announces is read ahead, in parallel.
 */
export class BlobFile implements HostFile {
  readonly path: string;
  readonly chosen: boolean;
  readonly argument: string | undefined;
  readonly isListed: boolean | undefined;
  readonly size: number;
  isIndex = false;
  readonly #blob: Blob;
  #ahead: Piece[] = [];
  /** Whether the whole file has been announced, and counts in the progress already. */
  #isStreamed = false;

  constructor(
    { path, chosen, argument, isListed, blob }: LocalFile,
    private readonly traffic: Traffic,
    private readonly readBlob: BlobReader,
    readonly helpers?: HostHelpers,
  ) {
    this.isListed = isListed;
    [this.path, this.chosen, this.#blob, this.size] = [path, chosen, blob, blob.size];
    this.argument = argument;
  }

  request(start: number, wantedEnd: number): boolean {
    const [end, isWhole] = [Math.min(wantedEnd, this.size), !Number.isFinite(wantedEnd)];
    if (start >= end) return true;
    if (!this.#isStreamed && !this.#find(start, end)) this.traffic.willRead(end - start);
    this.#isStreamed ||= isWhole;
    if (HOLDS_WHOLE_FILES) return this.#await(this.#piece(0, this.size));
    if (end - start > (isWhole ? LARGEST_WHOLE_FILE_AHEAD : LARGEST_READ_AHEAD)) return true;
    if (!this.#isStreamed || this.size <= LARGEST_WHOLE_FILE_AHEAD)
      return this.#await(this.#piece(start, end));
    let isAtHand = true;
    for (
      let from = start - (start % PIECE);
      from < Math.min(end + PIECES_AHEAD * PIECE, this.size);
      from += PIECE
    ) {
      const piece = this.#piece(from, Math.min(from + PIECE, this.size));
      if (from < end) isAtHand = this.#await(piece) && isAtHand;
    }
    return isAtHand;
  }

  #find(start: number, end: number): Piece | undefined {
    return this.#ahead.find((piece) => piece.start <= start && end <= piece.end);
  }

  #piece(start: number, end: number): Piece {
    const known = this.#find(start, end);
    if (known) return known;
    const piece: Piece =
      end - start < BLOCK / 4
        ? {
            start: start - (start % BLOCK),
            end: Math.min(Math.ceil(end / BLOCK) * BLOCK, this.size),
          }
        : { start, end };
    const blob = this.#blob.slice(piece.start, piece.end);
    const spare =
      blob.size > LARGEST_KEPT
        ? spares.find(({ byteLength }) => byteLength >= blob.size)
        : undefined;
    spares = spares.filter((other) => other !== spare);
    const isForPage = blob.size > LARGEST_KEPT || HOLDS_WHOLE_FILES;
    const buffer = isForPage ? this.readBlob({ blob, spare }) : blob.arrayBuffer();
    // After a failure, the blocking read is tried, and if that fails the core says in which file.
    const bytes = buffer.then((buffer) => new Uint8Array(buffer, 0, blob.size)).catch(() => null);
    piece.reading = bytes.then((bytes) => void Object.assign(piece, { bytes }));
    this.#ahead.unshift(piece);
    return piece;
  }

  /** Returns whether the piece has been read. If not, `Traffic` will wait for it. */
  #await(piece: Piece): boolean {
    if (piece.bytes === undefined && piece.reading) this.traffic.track(piece.reading, 0);
    piece.reading = undefined;
    return piece.bytes !== undefined;
  }

  read(start: number, length: number): Blob | Uint8Array {
    if (start >= this.size) return new Uint8Array();
    const piece = this.#ahead.find(
      (piece) => piece.bytes && piece.start <= start && start < piece.end,
    );
    const end = Math.min(start + length, piece?.end ?? this.size);
    this.traffic.didRead(end - start);
    if (!piece?.bytes) return this.#blob.slice(start, end);
    if (end === piece.end && piece.bytes.length > LARGEST_KEPT && !HOLDS_WHOLE_FILES) {
      this.#ahead = this.#ahead.filter((other) => other !== piece);
      // The buffer can be reused, as the core has copied the bytes before its next request.
      if (piece.bytes.length <= LARGEST_WHOLE_FILE_AHEAD)
        spares = [piece.bytes.buffer as ArrayBuffer, ...spares].slice(0, MOST_SPARES);
    }
    return piece.bytes.subarray(start - piece.start, end - piece.start);
  }

  async blob(): Promise<Blob> {
    return this.#blob;
  }

  release(): number {
    if (!HOLDS_WHOLE_FILES) this.#ahead = this.#ahead.filter(({ bytes }) => bytes === undefined);
    return 0;
  }
}
