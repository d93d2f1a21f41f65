// Tests the wheel as a cluster would have it: in a new environment outside the checkout, with nothing
// else on the PATH. The page must have been built. The arguments go to Playwright.

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT, run, step } from "./run.mjs";
import { setUp } from "./setup.mjs";
import { buildWheel } from "./wheel.mjs";

setUp();
const outside = mkdtempSync(join(tmpdir(), "callscope-"));
process.on("exit", () => rmSync(outside, { recursive: true }));
const wheels = process.env.CALLSCOPE_RELEASE_CHECK ? join(ROOT, "packages") : outside;
if (wheels === outside) buildWheel("quick", wheels);
const wheel = join(wheels, readdirSync(wheels).find((name) => name.endsWith(".whl")) ?? "");

step("Installing the wheel, pandas, Polars, Hatchet and JupyterLab", "a minute");
const bin = join(outside, "environment/bin");
const alone = { cwd: outside, env: { PATH: bin } };
const install = ["install", "--quiet", "--disable-pip-version-check", "--no-compile"];
run("python3", ["-m", "venv", join(bin, "..")]);
// With no index, this fails if the wheel needs any other package.
run(join(bin, "pip"), [...install, "--no-index", wheel], alone);
run(join(bin, "pip"), [...install, "-r", join(ROOT, "tests/python/requirements.txt")]);

step("Testing the wheel", "2 minutes");
const tests = join(ROOT, "tests/python");
run(join(bin, "pytest"), ["--quiet", "-p", "no:cacheprovider", tests], alone);
const config = ["--config", "tests/playwright.config.ts", "--project", "python"];
run("playwright", ["test", ...config, ...process.argv.slice(2)], {
  env: { CALLSCOPE_PYTHON: bin },
});
