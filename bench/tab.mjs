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
    return { result, peakMiB: await tabMiB(page, "VmHWM") };
  } finally {
    await browser.close();
  }
}

/**
 * Linux only. Workers run in their tab's process.
 * @param {Page} page
 * @param {"VmHWM" | "VmRSS"} field the peak, or what it has now
 */
async function tabMiB(page, field) {
  const devtools = await page.context().browser()?.newBrowserCDPSession();
  if (process.platform !== "linux" || !devtools) return Number.NaN;
  const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
  const statuses = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) => readFileSync(`/proc/${id}/status`, "utf8"));
  return Math.max(
    ...statuses.map((status) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) / 1024),
  );
}

/** @param {Page} page */
export async function settledMiB(page) {
  await page.waitForTimeout(3000);
  await page.requestGC();
  await page.waitForTimeout(1000);
  return await tabMiB(page, "VmRSS");
}

export async function emptyTabMiB() {
  const visit = (/** @type {Page} */ page) =>
    page.setContent("<p>Empty").then(() => page.screenshot());
  return (await inFreshTab(visit)).peakMiB;
}
