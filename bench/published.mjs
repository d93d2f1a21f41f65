// Opens an experiment that `callscope publish` wrote, with its index.

import { openHosted } from "./hosted.mjs";
import { sortingByImbalance } from "./sources.mjs";
import { redraw } from "./trace.mjs";

export const FIRST_VIEW_MB = "MB before the first view, with the page";

/**
 * @param {import("./tab.mjs").Page} page
 * @param {string} folder the experiment's, with its manifest
 */
export async function explorePublished(page, folder) {
  const later = new Map();
  const { dataBytes, pageBytes, seconds } = await openHosted(page, folder, async () => {
    await page.waitForFunction(() => !document.querySelector(".summary [role=status]"));
    later.set(
      "seconds until all rows are there",
      (await page.evaluate(() => performance.now())) / 1000,
    );
    await page.locator(".sketch").first().waitFor();
    later.set("seconds to sort by imbalance", await sortingByImbalance(page));
    later.set("seconds to a first picture of the trace", (await redraw(page)).first / 1000);
  });
  return new Map([
    [FIRST_VIEW_MB, (dataBytes + pageBytes) / 1e6],
    ["seconds to the first view", seconds],
    ...later,
  ]);
}
