// Builds everything, then runs the Rust tests and the tests of the command and the page.

import { CHROMIUM } from "./chromium.mjs";
import { run } from "./run.mjs";
import "./build.mjs";

run("cargo", ["test", "--locked"]);
if (!CHROMIUM) run("playwright", ["install", "chromium"]);
run("playwright", ["test", "--config", "tests/playwright.config.ts", ...process.argv.slice(2)]);
