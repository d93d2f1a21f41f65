// Models beside Extra-P's, and a study of a thousand runs in the page.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, ROOT, run } from "../scripts/run.mjs";
import { pythonEnvironment } from "../scripts/setup.mjs";
import { openHosted } from "./hosted.mjs";
import { openLocal } from "./page.mjs";
import { median } from "./statistics.mjs";

/** @param {"laws" | "many-runs"} study */
export function written(study) {
  const folder = join(CACHE, "workloads", study);
  const expected = join(folder, "expected.json");
  if (!existsSync(expected)) run("python3", [join(ROOT, "bench/write_studies.py"), study, folder]);
  return { ...JSON.parse(readFileSync(expected, "utf8")), runs: join(folder, "runs") };
}

/** @type {(program: string, args: string[]) => any} */
const jsonOf = (program, args) =>
  JSON.parse(execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 30 }));

/**
 * Callscope's time is that of the whole command, and Extra-P's that of its modeller alone.
 * @param {string} command
 * @param {boolean} hasPeer
 */
export function compareModels(command, hasPeer) {
  const { runs, x, costs } = written("laws");
  const error = (/** @type {Record<string, number>} */ predicted) => {
    const errors = Object.keys(costs).map((name) =>
      Math.abs((predicted[name] ?? 0) / costs[name] - 1),
    );
    return `a median error of ${(100 * median(errors)).toFixed(1)}%`;
  };
  const model = ["--labels", "x{x}-r{repeat}.folded", "--model", "x", "--predict", `${x}`];
  const args = ["report", runs, ...model, "--format", "json"];
  const start = performance.now();
  /** @type {{ name: string, values: { predicted: { inclusive: number, low: number, high: number } } }[]} */
  const rows = jsonOf(command, args).rows.filter((/** @type {any} */ row) => row.name in costs);
  const seconds = (performance.now() - start) / 1000;
  const own = Object.fromEntries(
    rows.map(({ name, values }) => [name, values.predicted.inclusive]),
  );
  const covered = rows.filter(
    ({ name, values: { predicted } }) =>
      predicted.low <= costs[name] && costs[name] <= predicted.high,
  );
  const share = ((100 * covered.length) / rows.length).toFixed(1);
  console.log(
    `${rows.length} laws: ${seconds.toFixed(2)} s, ${error(own)}; ${share}% of the intervals hold the truth`,
  );
  if (!hasPeer) return;
  const python = pythonEnvironment("bench-studies", ["-r", "bench/requirements-studies.txt"]);
  const peer = jsonOf(join(python, "python"), [
    join(ROOT, "bench/extrap_predict.py"),
    runs,
    `${x}`,
  ]);
  const ratio = (peer.seconds / seconds).toFixed(1);
  console.log(
    `  ${ratio} times faster than Extra-P: ${peer.seconds.toFixed(1)} s, ${error(peer.costs)}`,
  );
}

/**
 * The milliseconds of each step, until the page says how many runs or configurations there are.
 * @param {import("./tab.mjs").Page} page
 * @param {string} address
 */
export async function regroup(page, address) {
  const times = new Map([
    ["first view", 1000 * (await openLocal(page, address, written("many-runs").runs))],
  ]);
  /** @type {(name: string, action: () => Promise<unknown>, result: string) => Promise<void>} */
  const time = async (name, action, result) => {
    // The plot of the step before is drawn after its table, and is no part of this one.
    await page.waitForTimeout(2000);
    const start = performance.now();
    await action();
    await page.waitForFunction(
      (text) => document.querySelector("header")?.textContent?.includes(text),
      result,
      { timeout: 0 },
    );
    times.set(name, performance.now() - start);
  };
  await page.getByRole("button", { name: /^Inputs/ }).click();
  await page.getByLabel("Labels from paths").fill("c{compiler}-s{size}-r{repeat}.folded");
  await time("taking labels from paths", () => page.keyboard.press("Enter"), "1,000 runs");
  await page.keyboard.press("Escape");
  await page.getByRole("tab", { name: "Study" }).click();
  await page.locator("[data-run]").first().waitFor({ timeout: 0 });
  // Finding an element by its label takes Playwright long, on a page with a thousand ticks.
  const chooser = await page.getByLabel("Group by").elementHandle();
  const groupBy = (/** @type {string} */ label) => async () => chooser?.selectOption(label);
  await time("grouping by one label", groupBy("compiler"), "10 configurations");
  await time("grouping by two", groupBy("size"), "100 configurations");
  return times;
}

/**
 * Publishes 500 runs as 50 steps of one study, and gives the bytes of its first view, with the page.
 * @param {import("./tab.mjs").Page} page
 */
export async function dashboardBytes(page) {
  const [{ runs }, site] = [written("many-runs"), join(CACHE, "workloads/dashboard")];
  const [files, command] = [readdirSync(runs), join(ROOT, "bin/callscope.js")];
  rmSync(site, { recursive: true, force: true });
  for (let step = 0; step < 50; step++) {
    const repeats = files.slice(10 * step, 10 * step + 10).map((name) => join(runs, name));
    const flags = ["--compare", "--study", "nightly", "--name", `${step}`, "--out", site];
    execFileSync("node", [command, "publish", ...repeats, ...flags], { stdio: "ignore" });
  }
  const study = readdirSync(join(site, "data")).find((name) => name.startsWith("nightly"));
  const { dataBytes, pageBytes } = await openHosted(page, join(site, "data", study ?? ""));
  rmSync(site, { recursive: true });
  return dataBytes + pageBytes;
}
