// The formats of other tools: their inputs, their peers, and a check of the total.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, ROOT, run } from "../scripts/run.mjs";
import { pythonEnvironment } from "../scripts/setup.mjs";
import { timedScript } from "./peers.mjs";

export const FORMATS = {
  cube: {
    title: "Cube, 10,000 call paths by 4,096 locations",
    input: "profile.cubex",
    peer: "pycubexr",
  },
  cali: { title: "1,000 .cali runs", input: "runs", peer: "Thicket" },
  events: { title: "1 GB of trace events", input: "trace.json", peer: "json.load" },
  otf2: { title: "20 million OTF2 events", input: "archive", peer: "otf2-print" },
};

/** @typedef {keyof typeof FORMATS} Format */

/** Thicket needs an older Hatchet than the other parts are timed beside. */
const python = () =>
  join(pythonEnvironment("bench-formats", ["-r", "bench/requirements-formats.txt"]), "python");

/**
 * The input's path. It is written once, and Callscope's total is held against the writer's.
 * @param {Format} format
 */
export function checkedInput(format) {
  const folder = join(CACHE, "workloads", format);
  const [input, expected] = [join(folder, FORMATS[format].input), join(folder, "expected.json")];
  if (!existsSync(expected)) {
    rmSync(folder, { recursive: true, force: true });
    run(python(), [join(ROOT, "bench/write_formats.py"), format, folder]);
  }
  const flags = ["report", input, "--depth", "0", "--format", "json"];
  const printed = execFileSync("node", [join(ROOT, "bin/callscope.js"), ...flags], {
    encoding: "utf8",
  });
  const [{ total, unit }] = JSON.parse(printed).metrics;
  const [seconds, wanted] = [
    unit === "sec" ? total : total / 1e6,
    JSON.parse(readFileSync(expected, "utf8")).seconds,
  ];
  if (!(Math.abs(seconds / wanted - 1) < 1e-9))
    throw new Error(`${input} has ${wanted} s, not ${seconds}.`);
  return input;
}

/**
 * `otf2-print` must be on the PATH.
 * @param {Format} format
 * @param {string} input
 */
export function timePeer(format, input) {
  if (format !== "otf2") return timedScript(python(), "peer_open.py", format, input);
  const start = performance.now();
  execFileSync("otf2-print", [join(input, "traces.otf2")], { stdio: "ignore" });
  return { seconds: (performance.now() - start) / 1000 };
}
