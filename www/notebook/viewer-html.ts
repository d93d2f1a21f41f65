/** The one-file viewer. It comes from the kernel once for a browser tab, and is in no notebook. */

import { LARGEST_MESSAGE } from "../src/host/notebook-protocol";
import type { Kernel } from "./kernel";

/** The build sets it, so that kernels with different releases of Callscope share no viewer. */
declare const VIEWER_ID: string;

/** Another widget's download is waited for this long, since its kernel may have become busy. */
const SHARED_WAIT_MS = 20_000;

/** anywidget loads this module anew for each widget, so what they share must be global. */
const KEY = Symbol.for(`callscope viewer ${VIEWER_ID}`);
const shared = globalThis as { [KEY]?: Promise<string | undefined> };

export async function viewerHtml(kernel: Kernel): Promise<string> {
  // No download starts before the kernel answers, so the widgets that wait for it share one.
  const { size } = await read(kernel, 0, 0);
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, SHARED_WAIT_MS));
  const known = shared[KEY] && (await Promise.race([shared[KEY], timeout]));
  if (known) return known;
  const own = download(kernel, size);
  shared[KEY] = own.catch(() => undefined);
  return await own;
}

async function download(kernel: Kernel, size: number): Promise<string> {
  const parts = Array.from({ length: Math.ceil(size / LARGEST_MESSAGE) }, (_, index) =>
    read(kernel, index * LARGEST_MESSAGE, (index + 1) * LARGEST_MESSAGE),
  );
  return await new Blob((await Promise.all(parts)).map(({ bytes }) => bytes as BlobPart)).text();
}

async function read(kernel: Kernel, start: number, end: number) {
  const result = await kernel.read({ path: null, start, end });
  if ("failure" in result) throw new Error(`The viewer could not be loaded: ${result.failure}`);
  return result;
}
