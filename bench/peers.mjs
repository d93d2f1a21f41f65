// Times the other tools on the same files.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/run.mjs";
import { inFreshTab } from "./tab.mjs";

/**
 * Runs in the page. speedscope paints boxes with WebGL and labels on a 2D canvas; the graph counts
 * as drawn at the first animation frame after it has done both.
 */
function markFirstDraw() {
  const awaited = new Set(["drawArrays", "fillText"]);
  addEventListener("change", () => performance.mark("chosen"), true);
  /** @type {(prototype: object, name: string) => void} */
  const watch = (prototype, name) => {
    const apply = (
      /** @type {Function} */ original,
      /** @type {unknown} */ self,
      /** @type {unknown[]} */ args,
    ) => {
      const isChosen = awaited.has(name) && performance.getEntriesByName("chosen").length > 0;
      if (isChosen && awaited.delete(name) && awaited.size === 0) {
        requestAnimationFrame(() => performance.mark("drawn"));
      }
      return Reflect.apply(original, self, args);
    };
    Reflect.set(
      prototype,
      name,
      new Proxy(/** @type {Function} */ (Reflect.get(prototype, name)), { apply }),
    );
  };
  watch(WebGLRenderingContext.prototype, "drawArrays");
  watch(CanvasRenderingContext2D.prototype, "fillText");
}

/**
 * Seconds from choosing the file to the first drawn flame graph.
 * @param {string} file
 */
export async function speedscope(file) {
  const { result, peakMiB } = await inFreshTab(async (page) => {
    await page.addInitScript(markFirstDraw);
    await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
    await page.getByText("Browse", { exact: true }).waitFor();
    await page.setInputFiles("input[type=file]", file);
    await page.waitForFunction(() => performance.getEntriesByName("drawn").length > 0);
    return await page.evaluate(() => performance.measure("open", "chosen", "drawn").duration);
  });
  return { seconds: result / 1000, peakMiB, isTab: true };
}

/**
 * What one of the benchmark's Python scripts has measured of itself.
 * @param {string} python
 * @param {string} script
 * @param {string[]} args
 */
export function timedScript(python, script, ...args) {
  const printed = execFileSync(python, [join(ROOT, "bench", script), ...args], {
    encoding: "utf8",
  });
  const [rows, peakMiB, databaseMB] = ["rows", "peak MiB", "database MB"].map((name) =>
    Number(new RegExp(`${name}: (\\d+)`).exec(printed)?.[1]),
  );
  return { seconds: Number(printed.trim().split("\n").at(-1)), rows, peakMiB, databaseMB };
}

/**
 * @param {string} python
 * @param {string[]} args
 */
export function hatchet(python, ...args) {
  return timedScript(python, "hatchet_open.py", ...args);
}

/**
 * Seconds that Go's pprof, which must be on the PATH, takes to merge a folder's files and list the top.
 * @param {string} folder
 */
export function goPprof(folder) {
  // Some builds of Go name a C compiler that is not installed, and pprof needs none.
  const env = { ...process.env, CGO_ENABLED: "0" };
  const top = (/** @type {string[]} */ files) =>
    execFileSync("go", ["tool", "pprof", "-top", ...files], { cwd: folder, env, stdio: "ignore" });
  const files = readdirSync(folder);
  // Go compiles the tool when it is first used.
  top(files.slice(0, 1));
  const start = performance.now();
  top(files);
  return { seconds: (performance.now() - start) / 1000 };
}
