/** What the library does differently in Node and in browsers. */

import type { HostFile } from "../pkg/callscope";

export interface Platform {
  /** The bytes of the wasm at `place`, or else of the package's own. */
  readWasm(place: string | URL | undefined): Promise<BufferSource>;
  /** Without it, every string is an address. */
  searchDisk?(warn: (notice: string) => void): Disk;
}

/** The files on disk of one experiment. */
export interface Disk {
  files(paths: (string | URL)[]): HostFile[];
  /** Closes them. */
  free(): void;
}

/** The build puts in a `new URL(…, import.meta.url)`, the form by which bundlers find a file. */
declare const PACKAGED_WASM: URL;

export const packagedWasm = () => PACKAGED_WASM;

export function isHosted(place: string | URL): boolean {
  return /^https?:\/\//i.test(String(place));
}

export async function fetchWasm(address: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(address).catch(() => undefined);
  const bytes = response?.ok ? await response.arrayBuffer() : undefined;
  // Many development servers answer any address with their front page.
  if (bytes && new TextDecoder().decode(bytes.slice(0, 4)) === "\0asm") return bytes;
  throw new Error(
    `Callscope's wasm is not at ${address}. Serve it, and pass its address to init().`,
  );
}
