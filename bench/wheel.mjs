// Times the wheel: the Python package, and the native command.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { CACHE, ROOT, run } from "../scripts/run.mjs";
import { setUp } from "../scripts/setup.mjs";
import { buildWheel } from "../scripts/wheel.mjs";
import { commandSeconds, RECORDING } from "./native.mjs";
import { hatchet, timedScript } from "./peers.mjs";
import { median } from "./statistics.mjs";

const IN_NODE = join(ROOT, "bin/callscope.js");
const LARGE_TREE = { stacks: 450_000, depth: 100 };

let isInstalled = false;

/**
 * Installs the wheel that ships beside `python`, and returns its command.
 * @param {string} python
 */
export function installed(python) {
  if (!isInstalled) {
    const folder = join(CACHE, "bench-wheel");
    rmSync(folder, { recursive: true, force: true });
    setUp();
    buildWheel("portable", folder);
    const wheels = readdirSync(folder).map((name) => join(folder, name));
    run(python, ["-m", "pip", "install", "--quiet", "--force-reinstall", "--no-index", ...wheels]);
    isInstalled = true;
  }
  return join(dirname(python), "callscope");
}

/**
 * @param {string} python
 * @param {(preset: string) => string} workload
 * @param {boolean} hasPeers
 */
export function timeFrames(python, workload, hasPeers) {
  installed(python);
  for (const [name, own, theirs] of /** @type {const} */ ([
    ["v4-1m-x1024", [], []],
    ["v4-100k-x64", ["--per-source"], ["--per-profile"]],
  ])) {
    const runs = [0, 1, 2].map(() =>
      timedScript(python, "callscope_open.py", workload(name), ...own),
    );
    const [seconds, { rows, peakMiB } = {}] = [median(runs.map((one) => one.seconds)), runs[0]];
    console.log(
      `${[name, ...own].join(" ")}: ${rows} rows in pandas in ${seconds.toFixed(2)} s, ${peakMiB} MiB`,
    );
    if (!hasPeers) continue;
    const peer = hatchet(python, workload(name), ...theirs);
    const ratio = (peer.seconds / seconds).toFixed(1);
    console.log(
      `  ${ratio} times faster than Hatchet: ${peer.rows} rows in ${peer.seconds.toFixed(1)} s, ${peer.peakMiB} MiB`,
    );
  }
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function milliseconds(program, ...args) {
  return (1000 * commandSeconds(program, args, 21)).toFixed(1);
}

/** No two stacks share a frame, since each starts with another. With one metric, wasm would hold them. */
function largeTree() {
  const file = join(CACHE, "workloads/folded-45m.folded");
  if (existsSync(file)) return file;
  mkdirSync(dirname(file), { recursive: true });
  rmSync(`${file}.part`, { force: true });
  const calls = Array.from({ length: LARGE_TREE.depth - 1 }, (_, level) => `f${level}`).join(";");
  for (let first = 0; first < LARGE_TREE.stacks; first += 10_000) {
    const lines = Array.from(
      { length: 10_000 },
      (_, index) => `task${first + index};${calls} 1 2\n`,
    );
    appendFileSync(`${file}.part`, lines.join(""));
  }
  renameSync(`${file}.part`, file);
  return file;
}

/** @param {string} python */
export function timeCommand(python) {
  const [native, small] = [installed(python), join(ROOT, "tests/fixtures/solver.xml")];
  console.log(
    `report of a small file: ${milliseconds(native, "report", small)} ms natively, ` +
      `${milliseconds(IN_NODE, "report", small)} ms in Node. Python starts in ${milliseconds(python, "-c", "")} ms`,
  );
  const args = ["report", largeTree(), "--view", "bottom-up", "--format", "json"];
  for (const [host, program] of Object.entries({ natively: native, "in Node": IN_NODE })) {
    const start = performance.now();
    const { stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: 1 << 30 });
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    const total = stdout ? JSON.parse(stdout).metrics[0].total : undefined;
    console.log(
      `45 million contexts, ${host}: ${total ? "reported" : stderr.trim()} after ${seconds} s`,
    );
    if (program === native && total !== LARGE_TREE.stacks) process.exitCode = 1;
  }
}

/** @param {string} python */
export function timeReduction(python) {
  installed(python);
  for (const ranks of [1000, 10_000]) {
    const own = timedScript(python, "callscope_reduce.py", RECORDING, `${ranks}`);
    console.log(
      `reduce of ${ranks} ranks: ${own.seconds.toFixed(1)} s, ${own.peakMiB} MiB a worker, ${own.databaseMB} MB`,
    );
  }
}
