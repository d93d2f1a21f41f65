/** The one-file viewer. It comes from the kernel once for a browser tab, and is in no notebook. */

import { LARGEST_MESSAGE } from "../src/host/notebook-protocol";
import type { Kernel } from "./kernel";

/** The build sets it, so that kernels with different releases of Callscope share no viewer. */
declare const VIEWER_ID: string;

/** Another widget's download is waited for this long. Its kernel may be another one, and busy. */
const SHARED_WAIT_MS = 5000;

/** anywidget loads this module anew for each widget, so what they share must be global. */
const KEY = Symbol.for(`callscope viewer ${VIEWER_ID}`);
const shared = globalThis as { [KEY]?: Promise<string | undefined> };

export async function viewerHtml(kernel: Kernel): Promise<string> {
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, SHARED_WAIT_MS));
  const known = shared[KEY] && (await Promise.race([shared[KEY], timeout]));
  if (known) return known;
  const own = download(kernel);
  shared[KEY] = own.catch(() => undefined);
  const html = await own;
  shared[KEY] = own;
  return html;
}

async function download(kernel: Kernel): Promise<string> {
  const part = async (index: number) => {
    const start = index * LARGEST_MESSAGE;
    const result = await kernel.read({ path: null, start, end: start + LARGEST_MESSAGE });
    if ("failure" in result) throw new Error(`The viewer could not be loaded: ${result.failure}`);
    return result;
  };
  const first = await part(0);
  const length = Math.ceil(first.size / LARGEST_MESSAGE) - 1;
  const rest = await Promise.all(Array.from({ length }, (_, index) => part(index + 1)));
  return await new Blob([first, ...rest].map(({ bytes }) => bytes as BlobPart)).text();
}
