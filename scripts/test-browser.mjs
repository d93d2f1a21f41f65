// Runs the tests of the page and the command on what is built. The arguments go to Playwright.

import { TEST_CHROMIUM } from "./chromium.mjs";
import { run, step } from "./run.mjs";
import { setUp } from "./setup.mjs";

setUp();
if (!TEST_CHROMIUM) run("playwright", ["install", "chromium"]);
step("Compiling the native command", "2 minutes at first, seconds after the Rust tests");
run("cargo", ["build", "--workspace", "--locked", "--quiet", "--bin", "callscope"]);
step("Testing the page and the command", "8 minutes for all tests");
run("playwright", ["test", "--config", "tests/playwright.config.ts", ...process.argv.slice(2)]);
