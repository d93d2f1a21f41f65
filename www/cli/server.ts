/** Answers requests from a fixed list of resources. No path from a request reaches the disk. */

import { statSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname } from "node:path";
import { pipeline } from "node:stream";

export interface Resource {
  size: number;
  location?: string | Buffer;
  read(start: number, length: number): Uint8Array;
}

const PIECE = 1 << 20;

const MEDIA_TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
  [".wasm", "application/wasm"],
]);

/**
 * The allowed `Host` headers. Any port will do, since `ssh -L` may change it. Any other name means
 * DNS rebinding.
 */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

export function answer(
  request: IncomingMessage,
  response: ServerResponse,
  prefix: string,
  resources: Map<string, Resource>,
): unknown {
  const refuse = (status: number) => response.writeHead(status).end();
  if (!LOOPBACK.test(request.headers.host ?? "")) return refuse(403);
  if (request.method !== "GET" && request.method !== "HEAD") return refuse(405);
  const path = pathWithin(request.url ?? "", prefix);
  const resource = resources.get(path ?? "");
  if (path === undefined || !resource) return refuse(404);

  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  const start = Number(first ?? 0);
  const end = last ? Math.min(Number(last) + 1, resource.size) : resource.size;
  if (first !== undefined) {
    if (start >= end) return refuse(416);
    response.setHeader("Content-Range", `bytes ${start}-${end - 1}/${resource.size}`);
  }
  if (resource.location) {
    // By the ETag, the page notices that a file was written again while it was reading it.
    const stats = statSync(resource.location, { throwIfNoEntry: false });
    if (!stats) return refuse(404);
    response.setHeader("ETag", `"${stats.mtimeMs}-${stats.size}"`);
  }
  // A database's source files may be HTML, and must not run as this site.
  const mediaType = path.startsWith("data/") ? undefined : MEDIA_TYPES.get(extname(path));
  response.writeHead(first === undefined ? 200 : 206, {
    "Content-Type": mediaType ?? "application/octet-stream",
    "Content-Length": end - start,
    "Accept-Ranges": "bytes",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
  });
  const body = request.method === "HEAD" ? [] : pieces(resource, start, end);
  // On a failure the connection is closed, which is all that can be said after the headers.
  return pipeline(body, response, () => {});
}

function pathWithin(target: string, prefix: string): string | undefined {
  if (!target.startsWith(prefix)) return undefined;
  try {
    return decodeURIComponent(target.slice(prefix.length).split("?")[0] ?? "") || "index.html";
  } catch {
    return undefined;
  }
}

export function* pieces(resource: Resource, start: number, end: number): Generator<Uint8Array> {
  for (let offset = start; offset < end; ) {
    const bytes = resource.read(offset, Math.min(PIECE, end - offset));
    if (bytes.length === 0) throw new Error("The file has shrunk.");
    offset += bytes.length;
    yield bytes;
  }
}
