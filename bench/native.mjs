// Times the native command beside inferno, whose programs must be on the PATH.

import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { CACHE, ROOT } from "../scripts/run.mjs";
import { median } from "./statistics.mjs";

export const RECORDING = join(ROOT, "../shared/corpus/recordings/mpi/before-np4");
const COPIES = 250;
/** The recording lasts 53 seconds. */
const SECONDS_APART = 60;

/**
 * The recording's four ranks again and again, with rising times. With `isVaried`, each sample's outermost
 * frame has another offset, so that no two samples have the same text for their callers.
 * @param {boolean} isVaried
 */
export function longRecording(isVaried) {
  const file = join(CACHE, "workloads", isVaried ? "varied.perf" : "repeated.perf");
  if (existsSync(file)) return file;
  mkdirSync(dirname(file), { recursive: true });
  rmSync(`${file}.part`, { force: true });
  const ranks = [0, 1, 2, 3].map((rank) => join(RECORDING, `rank${rank}.perf`));
  const text = ranks.map((rank) => readFileSync(rank, "utf8")).join("");
  let offset = 0;
  for (let copy = 0; copy < COPIES; copy++) {
    const later = text.replace(/\d+(?=\.\d{6}: )/g, (at) => `${+at + copy * SECONDS_APART}`);
    const moved = () => later.replace(/(?<=\+0x)\w+(?= .*\n\n)/g, () => (offset++).toString(16));
    appendFileSync(`${file}.part`, isVaried ? moved() : later);
  }
  renameSync(`${file}.part`, file);
  return file;
}

/**
 * The median of `count` runs.
 * @param {string} program
 * @param {string[]} args
 */
export function commandSeconds(program, args, count = 5) {
  const once = () => {
    const start = performance.now();
    execFileSync(program, args, { stdio: "ignore" });
    return (performance.now() - start) / 1000;
  };
  return median(Array.from({ length: count }, once));
}

/**
 * @param {string} work
 * @param {number} seconds
 * @param {string} peer
 * @param {(() => number) | false} timePeer
 */
export function printBeside(work, seconds, peer, timePeer) {
  console.log(`${work}: ${seconds.toFixed(2)} s`);
  if (!timePeer) return;
  const theirs = timePeer();
  console.log(
    `  ${(theirs / seconds).toFixed(2)} times as fast as ${peer}: ${theirs.toFixed(2)} s`,
  );
}
