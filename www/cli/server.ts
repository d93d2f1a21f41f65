/** Answers requests from a fixed list of resources. No path from a request reaches the disk. */

import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { extname } from "node:path";
import { pipeline } from "node:stream";
import { REASON_HEADER } from "../src/host/transfer";
import { FileChanged } from "./disk-file";
import { pieces, type Resource } from "./resource";
import { warn } from "./terminal";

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

const OLD_ADDRESS =
  "This address is incomplete, or is from an earlier run of `callscope open`. Each run has a new " +
  "one. Use the address that the running command has printed in its terminal.";

/** The page asks for a file many times, and the terminal is told of its failure once. */
const reported = new WeakSet<Resource>();

export function answer(
  request: IncomingMessage,
  response: ServerResponse,
  prefix: string,
  resources: Map<string, Resource>,
): unknown {
  if (!LOOPBACK.test(request.headers.host ?? "")) {
    return refuse(response, 403, "Callscope answers only at 127.0.0.1 and localhost.");
  }
  if (request.method !== "GET" && request.method !== "HEAD") return refuse(response, 405);
  if (!request.url?.startsWith(prefix)) return refuse(response, 404, OLD_ADDRESS);
  const path = decodedPath(request.url.slice(prefix.length));
  const resource = resources.get(path ?? "");
  if (path === undefined || !resource) return refuse(response, 404);

  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  const start = Number(first ?? 0);
  const end = last ? Math.min(Number(last) + 1, resource.size) : resource.size;
  const body = pieces(resource, start, request.method === "HEAD" ? start : end);
  let firstPiece: Uint8Array | undefined;
  try {
    resource.checkUnchanged?.();
    // Once the headers are sent, a file that can't be read would look like a dead server.
    firstPiece = body.next().value;
  } catch (error) {
    const reason = whyNotServed(error as Error);
    if (!reported.has(resource)) warn(`${path.replace(/^data\//, "")}: ${reason}`);
    reported.add(resource);
    return refuse(response, 409, reason);
  }
  if (first !== undefined) {
    if (start >= end) return refuse(response, 416);
    response.setHeader("Content-Range", `bytes ${start}-${end - 1}/${resource.size}`);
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
  if (firstPiece) response.write(firstPiece);
  // On a failure the connection is closed. The page then asks again, and is told the reason.
  return pipeline(body, response, () => {});
}

function whyNotServed(error: Error): string {
  if (!(error instanceof FileChanged)) return error.message;
  return `${error.message} after \`callscope open\` had started. Run that command again.`;
}

/** A person reads the `reason` in the body, and the page reads it in the header. */
function refuse(response: ServerResponse, status: number, reason?: string): void {
  response.writeHead(status, {
    "Content-Type": "text/plain; charset=utf-8",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    ...(reason && { [REASON_HEADER]: new URLSearchParams({ reason }).toString() }),
  });
  response.end(`${reason ?? STATUS_CODES[status]}\n`);
}

function decodedPath(target: string): string | undefined {
  try {
    return decodeURIComponent(target.split("?")[0] ?? "") || "index.html";
  } catch {
    return undefined;
  }
}
