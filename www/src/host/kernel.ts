/** Reads an experiment from a notebook's kernel, as if that were a host with byte ranges. */

import { MANIFEST_NAME } from "./manifest";
import { LARGEST_MESSAGE, type Read, type ReadResult } from "./notebook-protocol";
import { type Answer, HostError, type TransferOptions } from "./transfer";

/** The kernel's files have addresses under a name that is reserved, and so belongs to no host. */
export const KERNEL_ORIGIN = "https://kernel.invalid";
export const KERNEL_MANIFEST = `${KERNEL_ORIGIN}/${MANIFEST_NAME}`;

/** This many parts of a long range are asked for at once, so that round trips overlap. */
const PARTS_AT_ONCE = 4;

let read: ((request: Read) => Promise<ReadResult>) | undefined;

/** The widget answers at the other end of `port`. */
export function readKernelThrough(port: MessagePort): void {
  const waiting = new Map<number, (result: ReadResult) => void>();
  let lastId = 0;
  port.onmessage = ({ data: [id, result] }: MessageEvent<[number, ReadResult]>) => {
    waiting.get(id)?.(result);
    waiting.delete(id);
  };
  read = (request) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      port.postMessage([lastId, request]);
    });
}

/** As `transfer`, but with no time limit: a kernel may be busy with a cell for hours. */
export async function transferFromKernel(
  url: URL,
  { range, onBytes }: TransferOptions,
): Promise<Answer> {
  const path = decodeURIComponent(url.pathname.slice(1));
  const { start, end: wantedEnd } = range ?? { start: 0, end: Number.POSITIVE_INFINITY };
  const partAt = async (from: number) => {
    const result = await read?.({
      path,
      start: from,
      end: Math.min(from + LARGEST_MESSAGE, wantedEnd),
    });
    if (!result) throw new HostError("other", "it can be read only in its notebook.");
    if ("failure" in result) throw new HostError("other", result.failure);
    onBytes(result.bytes.length);
    return result;
  };

  const { size, bytes } = await partAt(start);
  const [end, chunks] = [Math.min(wantedEnd, size), [bytes]];
  for (let from = start + LARGEST_MESSAGE; from < end; ) {
    const parts: ReturnType<typeof partAt>[] = [];
    for (; from < end && parts.length < PARTS_AT_ONCE; from += LARGEST_MESSAGE) {
      parts.push(partAt(from));
    }
    chunks.push(...(await Promise.all(parts)).map((part) => part.bytes));
  }
  const status = !range ? 200 : start < size ? 206 : 416;
  const headers = new Headers({ "Content-Range": `bytes ${start}-${end - 1}/${size}` });
  return { status, headers, chunks, length: Math.max(end - start, 0), isComplete: true };
}
