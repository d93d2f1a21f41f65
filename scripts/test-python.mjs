// Tests the wheel as a cluster would have it: in a new environment outside the checkout, with nothing
// else on the PATH. The page must have been built. The arguments go to Playwright.

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inBackground, ROOT, run, step } from "./run.mjs";
import { setUp } from "./setup.mjs";
import { buildWheel } from "./wheel.mjs";

setUp();
const outside = mkdtempSync(join(tmpdir(), "callscope-"));
process.on("exit", () => rmSync(outside, { recursive: true }));
const bin = join(outside, "environment/bin");
const isRelease = !!process.env.CALLSCOPE_RELEASE_CHECK;
const alone = { cwd: outside, env: { PATH: bin, CALLSCOPE_MPI_PATH: process.env.PATH ?? "" } };
const install = ["install", "--quiet", "--disable-pip-version-check", "--no-compile"];
run("python3", ["-m", "venv", join(bin, "..")]);

step("Installing pandas, Polars, Hatchet and JupyterLab in the background", "a minute");
const requirements = [
  "-r",
  join(ROOT, `tests/python/requirements${isRelease ? "-release" : ""}.txt`),
];
const installing = inBackground(join(bin, "pip"), [...install, ...requirements]);
const wheels = isRelease ? join(ROOT, "packages") : outside;
if (wheels === outside) buildWheel("quick", wheels);
await installing();
const wheel = join(wheels, readdirSync(wheels).find((name) => name.endsWith(".whl")) ?? "");
run(join(bin, "pip"), [...install, "--no-index", wheel], alone);

step("Testing the wheel", "a minute");
const tests = ["tests/python", "tests/promises"].map((folder) => join(ROOT, folder));
// JupyterLab's test keeps only one core busy, so pytest runs beside it.
const pytest = inBackground(
  join(bin, "pytest"),
  ["--quiet", "-p", "no:cacheprovider", ...tests],
  alone,
);
const config = ["--config", "tests/playwright.config.ts", "--project", "python"];
run("playwright", ["test", ...config, ...process.argv.slice(2)], {
  env: { CALLSCOPE_PYTHON: bin },
});
await pytest();
