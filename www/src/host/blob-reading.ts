/**
 * Reads ranges of local files. It runs on the page's thread, beside the worker that parses them.
 */

import { answerAt, callerAt } from "./port-calls";

export interface BlobRequest {
  blob: Blob;
  /** A buffer to fill, which saves allocating a new one. */
  spare: ArrayBuffer | undefined;
}

/** Reads a Blob into the start of a buffer, which may be longer than the Blob. */
export type BlobReader = (request: BlobRequest) => Promise<ArrayBuffer>;

const STALL_MS = 1500;

/** Runs on the page, and answers the worker's requests that come through `port`. */
export function serveBlobs(port: MessagePort): void {
  answerAt(port, readBlob);
}

/** Runs in the worker, and sends its requests to `serveBlobs` at the other end of `port`. */
export function blobReaderAt(port: MessagePort): BlobReader {
  const call = callerAt<BlobRequest>(port);
  return (request) => call(request, request.spare ? [request.spare] : []);
}

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** Runs in the worker. In WebKit, the worker of a page that was opened from disk can read no Blob. */
export function canReadBlobs(): boolean {
  try {
    return new FileReaderSync().readAsArrayBuffer(new Blob(["?"])).byteLength === 1;
  } catch {
    return false;
  }
}

/** Safari's Blobs long had no stream that can fill a given buffer. */
function fillingReader(blob: Blob): ReadableStreamBYOBReader | undefined {
  try {
    return blob.stream().getReader({ mode: "byob" });
  } catch {
    return undefined;
  }
}

async function readBlob({ blob, spare }: BlobRequest): Promise<ArrayBuffer> {
  const reader = fillingReader(blob);
  if (!reader) return await blob.arrayBuffer();
  // A new buffer has some room to spare, so that it can be reused for a slightly larger piece or
  // file.
  let buffer = spare ?? new ArrayBuffer(blob.size + Math.min(blob.size >> 3, 1 << 20));
  for (let filled = 0; filled < blob.size; ) {
    // On rare occasions Chromium never finishes such a read. The blocking read then takes over.
    const stall = setTimeout(() => reader.releaseLock(), STALL_MS);
    const rest = new Uint8Array(buffer, filled, blob.size - filled);
    const { value, done } = await reader.read(rest).finally(() => clearTimeout(stall));
    if (done) throw new Error("The file has shrunk.");
    [buffer, filled] = [value.buffer, filled + value.length];
  }
  return buffer;
}
