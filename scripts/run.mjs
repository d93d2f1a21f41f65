// Running other programs from the build scripts.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Tools are kept outside the checkout, so that a second clone doesn't build them again. */
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "callscope");

/** A flag for rustc. Panic messages hold source paths, which shouldn't name the builder's home. */
export const WITHOUT_HOME = `--remap-path-prefix=${homedir()}=~`;

/**
 * Says what a long step is, and how long it may take on two cores.
 * @param {string} what
 * @param {string} duration
 */
export function step(what, duration) {
  console.error(`${what} (${duration})`);
}

/**
 * Ends this process if the program fails. With `into`, its standard output goes to that file.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string, into?: string }} [options]
 */
export function run(program, args, { env, cwd = ROOT, into } = {}) {
  // Standard output is kept free: `npm pack --json` prints its result there.
  const stdout = into ? openSync(into, "w") : 2;
  const done = spawnSync(program, args, {
    cwd,
    stdio: [0, stdout, 2],
    env: { ...process.env, ...env },
  });
  if (into) closeSync(stdout);
  exitOnFailure([program, ...args], done.status, done.error);
}

/**
 * As `run`, but it returns at once, with a function that waits for the program.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string }} [options]
 */
export function inBackground(program, args, { env, cwd = ROOT } = {}) {
  const child = spawn(program, args, { cwd, stdio: [0, 2, 2], env: { ...process.env, ...env } });
  const ended = once(child, "exit");
  process.on("exit", () => child.kill());
  return async () => exitOnFailure([program, ...args], (await ended)[0]);
}

/**
 * @param {string[]} command
 * @param {number | null} status
 * @param {Error} [error]
 */
function exitOnFailure(command, status, error) {
  if (status === 0) return;
  console.error(`Failed: ${command.join(" ")}\n${error?.message ?? ""}`);
  process.exit(status ?? 1);
}

/**
 * What a program prints, or nothing if it is missing.
 * @param {string} program
 * @param {string[]} args
 */
export function output(program, args) {
  return spawnSync(program, args, { cwd: ROOT, encoding: "utf8" }).stdout?.trim() ?? "";
}

/** Where cargo builds. */
export function targetFolder() {
  const metadata = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version", "1"]));
  return /** @type {string} */ (metadata.target_directory);
}

/** @param {string[]} names */
export function findOnPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @param {string} folder */
export function putOnPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}
