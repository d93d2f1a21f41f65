// Where the worker's time goes until the first view, by Chromium's sampling profiler.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/run.mjs";
import { openLocal } from "./page.mjs";

/**
 * @typedef {{ id: number, callFrame: { functionName: string } }} Node
 * @typedef {{ cpuProfile?: { nodes?: Node[], samples?: number[] }, timeDeltas?: number[], startTime?: number }} Data
 * @typedef {{ name: string, id?: string, pid: number, ts: number, args: { data: Data } }} TraceEvent
 */

const CATEGORIES = ["disabled-by-default-v8.cpu_profiler", "blink.user_timing"];

/**
 * Functions with their own milliseconds, the costliest first.
 * @param {import("./tab.mjs").Page} page
 * @param {string} address
 * @param {string} input
 */
export async function profileOpening(page, address, input) {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: CATEGORIES });
  await openLocal(page, address, input);
  /** @type {TraceEvent[]} */
  const events = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const [from = 0, to = 0] = ["chosen", "drawn"].map(
    (mark) => events.find(({ name }) => name === mark)?.ts,
  );
  const threads = events
    .filter(({ name }) => name === "Profile")
    .map((start) => ownTimes(start, events, from, to));
  const worker = threads.find((times) =>
    [...times.keys()].some((name) => name.startsWith("callscope::")),
  );
  return [...(worker ?? [])].sort((a, b) => b[1] - a[1]);
}

/**
 * @param {TraceEvent} start of one thread's profile
 * @param {TraceEvent[]} events
 * @param {number} from
 * @param {number} to
 */
function ownTimes(start, events, from, to) {
  // The shipped wasm has no names, but the build leaves a list of them.
  const rust = readFileSync(join(ROOT, "www/pkg/function-names.txt"), "utf8").split("\n");
  const readable = (/** @type {string} */ name) => {
    const listed = rust[Number(/^(?:\$func|wasm-function\[)(\d+)/.exec(name)?.[1])];
    const spelled = listed?.replace(/^\d+:|::h\w{16}.*/g, "").replaceAll("\\", "%");
    return spelled ? decodeURIComponent(spelled) : name;
  };
  /** @type {[Map<number, string>, Map<string, number>]} */
  const [names, times] = [new Map(), new Map()];
  let now = start.args.data.startTime ?? start.ts;
  for (const { id, pid, name, args } of events) {
    if (name !== "ProfileChunk" || id !== start.id || pid !== start.pid) continue;
    const { cpuProfile: { nodes = [], samples = [] } = {}, timeDeltas = [] } = args.data;
    for (const node of nodes) names.set(node.id, readable(node.callFrame.functionName));
    for (const [index, sample] of samples.entries()) {
      const [own, micros] = [names.get(sample) ?? "", timeDeltas[index] ?? 0];
      now += micros;
      if (from < now && now < to) times.set(own, (times.get(own) ?? 0) + micros / 1000);
    }
  }
  return times;
}
