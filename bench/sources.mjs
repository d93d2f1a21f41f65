// Times what needs the values of single sources.

import { openLocal, respond } from "./page.mjs";

/** @typedef {(page: import("./tab.mjs").Page, address: string, input: string) => Promise<number>} Measurement */

/**
 * Milliseconds from clicking a row until the pane shows its plot.
 * @type {Measurement}
 */
export async function plotRow(page, address, input) {
  await openLocal(page, address, input);
  await page.getByRole("button", { name: "Ranks", exact: true }).click();
  await page.locator(".plot").waitFor();
  return await respond(page, ".row:nth-child(8)", undefined, ".source-plot");
}

/**
 * Seconds to open the input, and then to sort by imbalance, which measures every row.
 * @type {Measurement}
 */
export async function sortByImbalance(page, address, input) {
  return (await openLocal(page, address, input)) + (await sortingByImbalance(page));
}

/**
 * Seconds from a click on the heading until the rows have their new order.
 * @param {import("./tab.mjs").Page} page
 */
export async function sortingByImbalance(page) {
  await page.click("#columns");
  await page.getByLabel("What the columns measure").selectOption("Imbalance: max / mean");
  await page.getByRole("checkbox", { name: "inclusive" }).first().check();
  await page.keyboard.press("Escape");
  await page.waitForTimeout(1000);
  const sorting = await page
    .getByRole("columnheader", { name: "max / mean" })
    .evaluate(async (heading) => {
      const names = () =>
        [...document.querySelectorAll(".row .label")].map(({ textContent }) => textContent).join();
      const [before, start] = [names(), performance.now()];
      /** @type {HTMLElement} */ (heading).click();
      // Until the pass is over, the rows stay in the order of their cost.
      while (names() === before) await new Promise(requestAnimationFrame);
      return performance.now() - start;
    });
  return sorting / 1000;
}

/**
 * Seconds from a click on the Summary tab until the map of ranks is there.
 * @type {Measurement}
 */
export async function mapRanks(page, address, input) {
  await openLocal(page, address, input);
  const start = performance.now();
  await page.getByRole("tab", { name: "Summary" }).click();
  await page.locator(".rank-map").waitFor({ timeout: 0 });
  return (performance.now() - start) / 1000;
}
