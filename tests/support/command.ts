import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/run.mjs";

export const BIN = join(ROOT, "bin/callscope.js");

export const fixture = (name) => join(ROOT, "tests/fixtures", name);

/** Skips the test where what it needs is missing. CI must have everything. */
export function needs(isThere, what) {
  if (!isThere) {
    expect(process.env.CI, `CI needs ${what}`).toBeFalsy();
    console.log(`skipped: there is no ${what}`);
  }
  test.skip(!isThere, `there is no ${what}`);
}

export function corpus(name) {
  const path = join(ROOT, "../shared/corpus", name);
  needs(existsSync(path), "../shared/corpus");
  return path;
}

export function callscope(...args) {
  return spawnSync("node", [BIN, ...args], { encoding: "utf8", maxBuffer: 1 << 30 });
}

export function report(...args) {
  const { stdout, stderr, status } = callscope("report", ...args, "--format", "json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export async function startOpen(inputs, bin = BIN) {
  const child = spawn("node", [bin, "open", ...inputs, "--port", "0", "--no-browser"]);
  const [printed] = await once(child.stdout, "data");
  return { address: String(printed).trim(), stop: () => child.kill() };
}
