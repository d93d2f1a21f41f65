import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT, targetFolder } from "../../scripts/run.mjs";

const IN_NODE = join(ROOT, "bin/callscope.js");
let native: string | undefined;

export function nativeProgram() {
  native ??= join(targetFolder(), "debug/callscope");
  return native;
}

/**
 * The command that a test runs. The project `native` runs the tests of the command a second time.
 * Tests of the page only need a site or a copy, which the native command makes sooner.
 */
export function program() {
  const { project, file } = test.info();
  const isOfCommand = /tests\/(command|promises)\/[^/]+$/.test(file);
  return isOfCommand && project.name !== "native" ? IN_NODE : nativeProgram();
}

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
  return spawnSync(program(), args, { encoding: "utf8", maxBuffer: 1 << 30 });
}

export function report(...args) {
  const { stdout, stderr, status } = callscope("report", ...args, "--format", "json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** `advice` resolves to all that it says on standard error at its start. */
export async function startOpen(
  inputs,
  bin = program(),
  env = process.env,
  flags = ["--no-browser"],
) {
  const child = spawn(bin, ["open", ...inputs, "--port", "0", ...flags], { env });
  let said = "";
  const advice = new Promise((resolve) =>
    child.stderr.on("data", (text) => {
      said += text;
      if (said.includes("Ctrl+C")) resolve(said);
    }),
  );
  const [printed] = await once(child.stdout, "data");
  return { address: String(printed).trim(), advice, stop: () => child.kill() };
}
