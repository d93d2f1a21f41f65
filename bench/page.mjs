// Times Callscope's page.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/run.mjs";
import { settledMiB } from "./tab.mjs";

/** @typedef {import("./tab.mjs").Page} Page */

export async function servePage() {
  const server = spawn("node", [join(ROOT, "bin/callscope.js"), "open", "--no-browser"]);
  process.on("exit", () => server.kill());
  const [address] = await once(server.stdout, "data");
  return String(address).trim();
}

/** @param {Page} page */
export async function firstViewDrawn(page) {
  await page.waitForFunction(() => {
    const failure = document.querySelector("[role=alert]")?.textContent;
    if (failure) throw new Error(failure);
    return performance.getEntriesByName("drawn").length > 0;
  });
}

/**
 * As for the peers, the view counts as drawn at the animation frame after it.
 * @param {Page} page
 */
export async function markEvents(page) {
  await page.addInitScript(() => {
    addEventListener("change", () => performance.mark("chosen"), true);
    new PerformanceObserver((list) => {
      if (list.getEntriesByName("callscope:first-view").length === 0) return;
      requestAnimationFrame(() => performance.mark("drawn"));
    }).observe({ type: "mark" });
  });
}

/**
 * Seconds from choosing the input to the first view.
 * @param {Page} page
 * @param {string} address
 * @param {string} input
 */
export async function openLocal(page, address, input) {
  await markEvents(page);
  await page.goto(address, { waitUntil: "networkidle" });
  await page.setInputFiles(statSync(input).isDirectory() ? "#pick-folder" : "#pick-files", input);
  await firstViewDrawn(page);
  return (
    (await page.evaluate(() => performance.measure("open", "chosen", "drawn").duration)) / 1000
  );
}

/**
 * After `openLocal`, the seconds from choosing the input until a preview has given way to all rows.
 * @param {Page} page
 */
export async function allRowsThere(page) {
  await page.waitForFunction(() => !document.querySelector("header .summary [role=status]"));
  return (await page.evaluate(() => performance.measure("all", "chosen").duration)) / 1000;
}

/**
 * Milliseconds from a click or a scroll until the table has changed and is laid out again.
 * @param {Page} page
 * @param {string} selector
 * @param {{ share?: number, text?: string }} [instead] of a click: scrolls to this share, or types this text
 * @param {string} [watched] what changes, if not the table
 */
export async function respond(page, selector, instead = {}, watched = "#table .rows") {
  await page.waitForTimeout(500);
  return await page
    .locator(selector)
    .first()
    .evaluate(
      async (target, { share, text, watched }) => {
        const table = /** @type {HTMLElement} */ (document.querySelector(watched));
        const before = table.textContent;
        const changed = new Promise((resolve) => {
          const observer = new MutationObserver(
            () =>
              table.textContent && table.textContent !== before && resolve(observer.disconnect()),
          );
          observer.observe(table, { subtree: true, childList: true, characterData: true });
        });
        const start = performance.now();
        if (text !== undefined)
          Object.assign(target, { value: text }).dispatchEvent(new Event("input"));
        else if (share === undefined) /** @type {HTMLElement} */ (target).click();
        else target.scrollTo({ top: target.scrollHeight * share });
        await changed;
        // A transform shows in the summary first, and in the rows with the next answer.
        if (watched === ".summary") {
          const rows = /** @type {HTMLElement} */ (document.querySelector("#table .rows"));
          await new Promise((resolve) =>
            new MutationObserver(resolve).observe(rows, {
              subtree: true,
              childList: true,
              characterData: true,
              attributes: true,
            }),
          );
        }
        table.getBoundingClientRect();
        return performance.now() - start;
      },
      { ...instead, watched },
    );
}

/**
 * Milliseconds from a key that zooms the flame graph until it is drawn, as the median of nine.
 * @param {Page} page
 */
export async function zoomFlame(page) {
  await page.waitForTimeout(500);
  await page.focus("#flame");
  const times = [];
  for (let step = 0; step < 9; step++) {
    await page.keyboard.press("ArrowDown");
    await page.waitForTimeout(300);
    const time = page.locator("#flame canvas").evaluate(async (canvas) => {
      // Painting begins with setting its size.
      const painted = new Promise((resolve) =>
        new MutationObserver(resolve).observe(canvas, { attributeFilter: ["width"] }),
      );
      const start = performance.now();
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
      await painted;
      return performance.now() - start;
    });
    times.push(await time);
    await page.waitForTimeout(300);
  }
  await page.keyboard.press("Escape");
  await page.locator(".row").first().click();
  return times.toSorted((a, b) => a - b)[4] ?? Number.NaN;
}

/**
 * The tab's memory on the start page: at first, after one visit to the input, and after all.
 * @param {Page} page
 * @param {string} address
 * @param {string} input
 * @param {number} visits
 */
export async function openAndClose(page, address, input, visits) {
  await page.goto(address, { waitUntil: "networkidle" });
  const figures = [await settledMiB(page)];
  for (let visit = 1; visit <= visits; visit++) {
    await page.setInputFiles("#pick-folder", input);
    await page.locator(".row").first().waitFor();
    await page.getByTitle("Start page").click();
    if (visit === 1 || visit === visits) figures.push(await settledMiB(page));
  }
  return figures;
}
