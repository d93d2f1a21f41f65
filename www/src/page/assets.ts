/**
 * The page's wasm, script and styles: files beside it on a site, or elements in an offline copy.
 */

import wasmAddress from "../../pkg/callscope_bg.wasm?url";
import { HostFailure } from "./errors";

export const NOT_LOADED = "A part of Callscope could not be loaded from this site.";

/** The element that describes an offline copy, if this page is one. */
export const offlineCopy = document.getElementById("offline-copy");

/** One element holds at most this many bytes, so that no string gets too long for a browser. */
const CHUNK = 12 << 20;

export async function fetchOwn(address: string): Promise<Blob> {
  const fails = () => Promise.reject(new HostFailure(NOT_LOADED));
  const response = await fetch(address).catch(fails);
  if (response.status === 404) {
    throw new HostFailure(`A part of Callscope is missing on this site: ${address}`);
  }
  return await (response.ok ? response.blob().catch(fails) : fails());
}

export function wasm(): Promise<Blob> {
  return offlineCopy ? embedded("wasm") : fetchOwn(wasmAddress);
}

export async function script(): Promise<string> {
  if (offlineCopy) return document.querySelector("script[type=module]")?.textContent ?? "";
  const link = document.querySelector<HTMLLinkElement>("#offline-script");
  return await (await fetchOwn(link?.href ?? "")).text();
}

export async function startupCheck(): Promise<string> {
  const element = document.querySelector<HTMLScriptElement>("#startup-check");
  return offlineCopy ? (element?.text ?? "") : await (await fetchOwn(element?.src ?? "")).text();
}

export async function styles(): Promise<string> {
  if (offlineCopy) return document.querySelector("style")?.textContent ?? "";
  const link = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]");
  return await (await fetchOwn(link?.href ?? "")).text();
}

function through(blob: Blob, codec: CompressionStream | DecompressionStream): Promise<Blob> {
  return new Response(blob.stream().pipeThrough(codec)).blob();
}

/** Inert elements that hold `blob`, gzipped and in base64. `key` must be safe in an attribute. */
export async function embed(key: string, blob: Blob): Promise<Blob> {
  const packed = await through(blob, new CompressionStream("gzip"));
  const elements: Blob[] = [];
  for (let start = 0; start < packed.size; start += CHUNK) {
    const reader = new FileReader();
    reader.readAsDataURL(packed.slice(start, start + CHUNK));
    await new Promise((resolve, reject) =>
      Object.assign(reader, { onload: resolve, onerror: reject }),
    );
    elements.push(
      new Blob([`<script type="text/plain" data-key="${key}">${reader.result}</script>\n`]),
    );
  }
  return new Blob(elements);
}

export async function embedded(key: string): Promise<Blob> {
  const elements = document.querySelectorAll<HTMLScriptElement>(`script[data-key="${key}"]`);
  try {
    const chunks = await Promise.all([...elements].map(({ text }) => fetchOwn(text)));
    return await through(new Blob(chunks), new DecompressionStream("gzip"));
  } catch {
    throw new Error("This file is damaged or cut short. Ask for it again.");
  }
}
