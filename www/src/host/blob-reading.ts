/** Reads ranges of local files. It runs on the page's thread, beside the worker that parses them. */

export interface BlobRequest {
  blob: Blob;
  /** To be filled, instead of a new one. */
  spare: ArrayBuffer | undefined;
}

/** The bytes are at the start of the answer. */
export type BlobReader = (request: BlobRequest) => Promise<ArrayBuffer>;

const STALL_MS = 1500;

/** For the page: answers the requests that come through `port`. */
export function serveBlobs(port: MessagePort): void {
  port.onmessage = async ({ data: [id, request] }: MessageEvent<[number, BlobRequest]>) => {
    const buffer = await readBlob(request).catch(() => undefined);
    port.postMessage([id, buffer], buffer ? [buffer] : []);
  };
}

/** For the worker, with the other end. */
export function blobReaderAt(port: MessagePort): BlobReader {
  const waiting = new Map<number, (buffer: ArrayBuffer | undefined) => void>();
  let lastId = 0;
  port.onmessage = ({ data: [id, buffer] }: MessageEvent<[number, ArrayBuffer | undefined]>) => {
    waiting.get(id)?.(buffer);
    waiting.delete(id);
  };
  return (request) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, (buffer) => (buffer ? resolve(buffer) : reject()));
      port.postMessage([lastId, request], request.spare ? [request.spare] : []);
    });
}

async function readBlob({ blob, spare }: BlobRequest): Promise<ArrayBuffer> {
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
  return buffer;
}
