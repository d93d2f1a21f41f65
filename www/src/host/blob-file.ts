import type { HostFile } from "../../pkg/callscope";
import type { Traffic } from "./traffic";
import type { Span } from "./transfer";

export interface LocalFile {
  path: string;
  chosen: boolean;
  blob: Blob;
}

/** Up to this size, a range is read ahead. Larger ones are streamed, to keep them out of memory. */
const LARGEST_READ_AHEAD = 128 << 20;
const LARGEST_WHOLE_FILE_AHEAD = 8 << 20;
/** The start of a file is read several times. All else is forgotten once it has been read. */
const LARGEST_KEPT = 64 << 10;
const STALL_MS = 1500;

/**
 * Any range of a local file can be read at any time, but a blocking read costs milliseconds however
 * small it is, and has half the throughput. So what the core announces is read ahead, in parallel.
 */
export class BlobFile implements HostFile {
  readonly path: string;
  readonly chosen: boolean;
  readonly size: number;
  readonly #blob: Blob;
  /** `bytes` is missing while they are under way, and null if reading them failed. */
  #ahead: (Span & { bytes?: Uint8Array | null })[] = [];
  /** Whether the whole file has been announced, and counts in the progress already. */
  #isStreamed = false;

  constructor(
    { path, chosen, blob }: LocalFile,
    private readonly traffic: Traffic,
  ) {
    [this.path, this.chosen, this.#blob, this.size] = [path, chosen, blob, blob.size];
  }

  request(start: number, wantedEnd: number): boolean {
    const end = Math.min(wantedEnd, this.size);
    const known = this.#ahead.find((span) => span.start <= start && end <= span.end);
    if (known || start >= end) return known?.bytes !== undefined || start >= end;
    if (!this.#isStreamed) this.traffic.willRead(end - start);
    this.#isStreamed ||= !Number.isFinite(wantedEnd);
    if (end - start > (Number.isFinite(wantedEnd) ? LARGEST_READ_AHEAD : LARGEST_WHOLE_FILE_AHEAD))
      return true;
    const span: Span & { bytes?: Uint8Array | null } = { start, end };
    this.#ahead.unshift(span);
    // After a failure, the blocking read is tried, and if that fails the core says in which file.
    const bytes = readWhole(this.#blob.slice(start, end)).catch(() => null);
    this.traffic.track(
      bytes.then((bytes) => void Object.assign(span, { bytes })),
      0,
    );
    return false;
  }

  read(start: number, length: number): Blob | Uint8Array {
    if (start >= this.size) return new Uint8Array();
    const span = this.#ahead.find((span) => span.bytes && span.start <= start && start < span.end);
    const end = Math.min(start + length, span?.end ?? this.size);
    this.traffic.didRead(end - start);
    if (!span?.bytes) return this.#blob.slice(start, end);
    if (end === span.end && span.bytes.length > LARGEST_KEPT) {
      this.#ahead = this.#ahead.filter((other) => other !== span);
      // The core has copied it by the time of its next request.
      if (span.bytes.length <= LARGEST_WHOLE_FILE_AHEAD)
        spares = [span.bytes.buffer as ArrayBuffer, ...spares].slice(0, MOST_SPARES);
    }
    return span.bytes.subarray(start - span.start, end - span.start);
  }

  async blob(): Promise<Blob> {
    return this.#blob;
  }

  release(): void {
    this.#ahead = this.#ahead.filter(({ bytes }) => bytes === undefined);
  }
}

/** Used again for the next pieces: the garbage collector would let a hundred megabytes pile up. */
let spares: ArrayBuffer[] = [];
const MOST_SPARES = 8;

async function readWhole(blob: Blob): Promise<Uint8Array> {
  if (blob.size <= LARGEST_KEPT) return new Uint8Array(await blob.arrayBuffer());
  const spare = spares.find(({ byteLength }) => byteLength >= blob.size);
  spares = spares.filter((other) => other !== spare);
  // Pieces and files differ a little in size.
  let buffer = spare ?? new ArrayBuffer(blob.size + Math.min(blob.size >> 3, 1 << 20));
  const reader = blob.stream().getReader({ mode: "byob" });
  for (let filled = 0; filled < blob.size; ) {
    // On rare occasions Chromium never finishes such a read. The blocking read then takes over.
    const stall = setTimeout(() => reader.releaseLock(), STALL_MS);
    const rest = new Uint8Array(buffer, filled, blob.size - filled);
    const { value, done } = await reader.read(rest).finally(() => clearTimeout(stall));
    if (done) throw new Error("The file has shrunk.");
    [buffer, filled] = [value.buffer, filled + value.length];
  }
  return new Uint8Array(buffer, 0, blob.size);
}
