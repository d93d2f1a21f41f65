/** Bytes that `open` serves and `publish` copies, wherever they come from. */

export interface Resource {
  size: number;
  read(start: number, length: number): Uint8Array;
  /** Throws if the file on disk that holds the bytes is no longer the one that was found. */
  checkUnchanged?(): void;
}

const PIECE = 1 << 20;

export function inMemory(bytes: Uint8Array): Resource {
  return { size: bytes.length, read: (start, length) => bytes.subarray(start, start + length) };
}

export function* pieces(resource: Resource, start: number, end: number): Generator<Uint8Array> {
  for (let offset = start; offset < end; ) {
    const bytes = resource.read(offset, Math.min(PIECE, end - offset));
    if (bytes.length === 0) throw new Error("The file has shrunk.");
    offset += bytes.length;
    yield bytes;
  }
}
