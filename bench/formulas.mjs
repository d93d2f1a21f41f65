// Times a formula.

import { openLocal, respond } from "./page.mjs";

const FIVE_OPERATORS = "(4 * {CPUTIME (usec)} - PAPI_L2_DCM) / ({CPUTIME (usec)} + 1) ^ 2";
const ADDITIVE = "4 * {CPUTIME (usec)} - PAPI_L2_DCM / 2 + {CPUTIME (usec)} / 8";

/**
 * Milliseconds until each step shows in the table, with every row expanded.
 * @param {import("./tab.mjs").Page} page
 * @param {string} address
 * @param {string} input
 */
export async function deriveMetrics(page, address, input) {
  await openLocal(page, address, input);
  await page.click("#depth");
  await page.click("[role=menuitem]:last-child");
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const [name, formula] of Object.entries({ ratio: FIVE_OPERATORS, sum: ADDITIVE })) {
    await page.keyboard.press("=");
    await page.getByRole("combobox", { name: "Formula" }).fill(formula);
    await page.getByLabel("Name").fill(name);
    times.set(
      `add a ${name} of five operators`,
      await respond(page, ".formula-editor [type=submit]"),
    );
    const heading = `[role=columnheader]:has([title^="Sort by ${name} exclusive"])`;
    times.set(`sort by the ${name}`, await respond(page, heading));
  }
  return times;
}
