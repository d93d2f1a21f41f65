// How the tests and the benchmark start Chromium.

import { findOnPath } from "./run.mjs";

/** The `CHROMIUM` setting, or else one on the PATH. Without either, Playwright's own is used. */
const CHROMIUM =
  process.env.CHROMIUM ?? findOnPath("chromium", "chromium-browser", "google-chrome");

/** The tests take half the time in Chromium's headless shell. The benchmark times what users run. */
export const TEST_CHROMIUM =
  process.env.CHROMIUM ?? findOnPath("chromium-headless-shell") ?? CHROMIUM;

export const LAUNCH_OPTIONS = {
  executablePath: CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
};
