// Runs the tests of the page and the command on what is built. The arguments go to Playwright.

import { CHROMIUM } from "./chromium.mjs";
import { run, step } from "./run.mjs";
import { setUp } from "./setup.mjs";

setUp();
if (!CHROMIUM) run("playwright", ["install", "chromium"]);
step("Testing the page and the command", "5 minutes for all tests");
run("playwright", ["test", "--config", "tests/playwright.config.ts", ...process.argv.slice(2)]);
