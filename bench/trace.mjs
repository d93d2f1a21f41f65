// Times the trace pane.

import { openHosted } from "./hosted.mjs";
import { openLocal } from "./page.mjs";

/**
 * Milliseconds from a click or a key to the frame after a picture of the new range, and to that
 * after its last refinement.
 * @param {import("./tab.mjs").Page} page
 * @param {string} [key] for the trace. Without one, its tab is clicked.
 */
export async function redraw(page, key) {
  await page.waitForTimeout(500);
  return await page.evaluate(async (key) => {
    const status = () => document.querySelector(".trace-status")?.textContent ?? "";
    const range = () => status().split("·")[1];
    const [before, start] = [range(), performance.now()];
    /** @param {() => boolean} isDone */
    const until = async (isDone) => {
      do await new Promise(requestAnimationFrame);
      while (!isDone());
      return performance.now() - start;
    };
    if (key) document.getElementById("flame")?.dispatchEvent(new KeyboardEvent("keydown", { key }));
    else document.getElementById("tab-trace")?.click();
    const first = await until(() => range() !== before && status().includes("Sampled"));
    return { first, last: await until(() => !status().includes("…")) };
  }, key);
}

/**
 * @param {import("./tab.mjs").Page} page
 * @param {string} address
 * @param {string} input
 */
export async function exploreTrace(page, address, input) {
  await openLocal(page, address, input);
  const times = new Map();
  /** @type {(name: string, key?: string) => Promise<void>} */
  const time = async (name, key) => {
    const { first, last } = await redraw(page, key);
    times.set(`trace, ${name}`, first).set(`trace, ${name}, refined`, last);
  };
  await time("first picture");
  await time("zoom to a half", "+");
  for (let step = 0; step < 4; step++) await redraw(page, "+");
  await time("zoom to a 64th", "+");
  return times;
}

/**
 * The bytes of a hosted trace that are downloaded until its picture stays as it is.
 * @param {import("./tab.mjs").Page} page
 * @param {string} database
 */
export async function hostedTraceBytes(page, database) {
  return (await openHosted(page, database, () => redraw(page))).laterBytes;
}
