// Times patterns and transforms.

import { openLocal, respond } from "./page.mjs";

const PATTERNS = ["* >> loop > * [inclusive > 0.001%]", "* > * > *", "* @x >> * > * @x"];
const TRANSFORMS = ["Hide: its cost", "Collapse all recursion", "Fold all inlined code", "Focus"];

/**
 * Milliseconds from typing a pattern until the count of matches shows, and from choosing a
 * transform until the page shows its result.
 * @param {import("./tab.mjs").Page} page
 * @param {string} address
 * @param {string} input
 */
export async function askQuestions(page, address, input) {
  await openLocal(page, address, input);
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const text of PATTERNS) {
    times.set(`match ${text}`, await respond(page, "#search", { text }, ".match-count"));
  }
  await page.fill("#search", "");
  for (const label of TRANSFORMS) {
    await page.locator(".row.kind-function").nth(2).click();
    await page.click("#transform");
    times.set(
      label,
      await respond(page, `[role=menuitem][aria-label^="${label}"]`, {}, ".summary"),
    );
    await page.getByRole("button", { name: "Remove the step" }).click();
    await page.locator(".steps").waitFor({ state: "detached" });
  }
  return times;
}
