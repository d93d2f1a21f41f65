// Opens a database from a host that is 50 ms away, and counts what travels.
// The host gzips the page and the wasm. It sends the data as it is, as hosts do with ranges.

import { once } from "node:events";
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { ROOT } from "../scripts/run.mjs";
import { firstViewDrawn, markEvents } from "./page.mjs";

const DELAY_MS = 50;
/** @type {Record<string, string>} */
const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Static hosts keep what they have compressed, so compressing is no part of the time. */
const gzipped = new Map(
  readdirSync(join(ROOT, "dist"), { recursive: true, encoding: "utf8" })
    .map((name) => join(ROOT, "dist", name))
    .filter((path) => statSync(path).isFile())
    .map((path) => [path, gzipSync(readFileSync(path))]),
);

/**
 * The database is a bare folder with no manifest, which is the slower case.
 * @param {import("./tab.mjs").Page} page
 * @param {string} database
 * @param {() => Promise<unknown>} [goOn] what to do after the first view
 */
export async function openHosted(page, database, goOn) {
  const sent = { dataBytes: 0, roundTrips: 0, requests: 0 };
  /** @type {{ askedAt: number, size: number }[]} */
  const assets = [];
  // The longest chain of answered requests. One that arrives now may have waited for all of it.
  let answeredChain = 0;
  const server = createServer(async ({ url = "", headers }, response) => {
    const isData = url.startsWith("/db/");
    const path = isData ? join(database, url.slice(4)) : join(ROOT, "dist", url);
    if (isData) {
      sent.requests++;
      const chain = answeredChain + 1;
      sent.roundTrips = Math.max(sent.roundTrips, chain);
      response.on("close", () => {
        answeredChain = Math.max(answeredChain, chain);
      });
    }
    const askedAt = Date.now();
    await setTimeout(DELAY_MS);
    if (!existsSync(path)) return response.writeHead(404).end();
    if (!isData) {
      const body = gzipped.get(path) ?? Buffer.of();
      assets.push({ askedAt, size: body.length });
      const type = MEDIA_TYPES[extname(path)] ?? "application/octet-stream";
      return response
        .writeHead(200, { "Content-Encoding": "gzip", "Content-Type": type })
        .end(body);
    }
    const { size } = statSync(path);
    const [start = 0, last = size] = headers.range?.match(/\d+/g)?.map(Number) ?? [];
    const end = Math.min(last, size - 1);
    sent.dataBytes += end + 1 - start;
    response.writeHead(headers.range ? 206 : 200, {
      ...(headers.range && { "Content-Range": `bytes ${start}-${end}/${size}` }),
      "Content-Length": end + 1 - start,
    });
    return createReadStream(path, { start, end }).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await markEvents(page);
  await page.goto(`http://127.0.0.1:${port}/index.html#url=db/`);
  await firstViewDrawn(page);
  const first = { ...sent };
  await goOn?.();
  server.close();
  const drawn = await page.evaluate(() => performance.getEntriesByName("drawn")[0]?.startTime);
  const markedAt = await page.evaluate(
    () =>
      performance.timeOrigin +
      (performance.getEntriesByName("callscope:first-view")[0]?.startTime ?? 0),
  );
  const before = assets.filter(({ askedAt }) => askedAt < Math.floor(markedAt));
  const pageBytes = before.reduce((sum, { size }) => sum + size, 0);
  return {
    ...first,
    laterBytes: sent.dataBytes - first.dataBytes,
    laterRequests: sent.requests - first.requests,
    pageBytes,
    seconds: (drawn ?? Number.NaN) / 1000,
  };
}
