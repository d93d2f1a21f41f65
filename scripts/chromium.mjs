// How the tests and the benchmark start Chromium.

import { findOnPath } from "./run.mjs";

/** The `CHROMIUM` setting, or else one on the PATH. Without either, Playwright's own is used. */
export const CHROMIUM =
  process.env.CHROMIUM ?? findOnPath("chromium", "chromium-browser", "google-chrome");

export const LAUNCH_OPTIONS = {
  executablePath: CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
};
