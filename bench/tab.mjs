// A fresh Chromium for each measurement, and its tab's peak memory.

import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { LAUNCH_OPTIONS } from "../scripts/chromium.mjs";

/** @typedef {import("@playwright/test").Page} Page */

/**
 * @template T
 * @param {(page: Page) => Promise<T>} work
 * @returns {Promise<{ result: T, peakMiB: number }>}
 */
export async function inFreshTab(work) {
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(180_000);
    const result = await work(page);
    const devtools = await browser.newBrowserCDPSession();
    const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
    const tabs = processInfo.filter(({ type }) => type === "renderer");
    return { result, peakMiB: Math.max(...tabs.map(({ id }) => peakMiB(id))) };
  } finally {
    await browser.close();
  }
}

/**
 * Linux only. Workers run in their tab's process.
 * @param {number} pid
 */
function peakMiB(pid) {
  if (process.platform !== "linux") return Number.NaN;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export async function emptyTabMiB() {
  const visit = (/** @type {Page} */ page) =>
    page.setContent("<p>Empty").then(() => page.screenshot());
  return (await inFreshTab(visit)).peakMiB;
}
