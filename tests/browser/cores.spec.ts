// Helpers parse files and slices, and find the first screen of a large database.

import { appendFileSync, cpSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

test.beforeEach(async ({ page, viewer: _ }) => {
  await page.addInitScript(() =>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 4 }),
  );
  await page.reload();
});

/** Resolves to how many workers were started during `action`. */
async function workersDuring(page, action) {
  let count = 0;
  page.on("worker", () => count++);
  await action();
  return count;
}

const LINES = Array.from({ length: 1000 }, (_, n) => `main;f${n % 4};${"g".repeat(990)} 1\n`).join(
  "",
);

test("a large text is read in slices, and a damaged line keeps its number", async ({
  page,
  viewer,
}) => {
  const file = scratch("a.folded", `${LINES.repeat(30)}broken\n${LINES.repeat(30)}`);
  expect(await workersDuring(page, () => viewer.open(file))).toBeGreaterThan(1);
  await expect(viewer.row("<total>")).toContainText("60000 100.0%");
  await expect(viewer.row("f2")).toContainText("25.0%");
  await expect(page.locator("body")).toContainText("line 30001 was skipped");
  await expect.poll(() => page.workers().length).toBeLessThan(3);
});

test("many files are read by helpers, and a broken one is named", async ({ page, viewer }) => {
  for (let rank = 0; rank < 20; rank++) scratch(`run/rank${rank}.folded`, LINES);
  scratch("run/rank20.folded", LINES.replaceAll(" 1\n", " 1e308\n"));
  expect(await workersDuring(page, () => viewer.open(scratch("run")))).toBeGreaterThan(1);
  await expect(viewer.row("<total>")).toContainText("20000 100.0%");
  await expect(page.locator("body")).toContainText(/rank20.folded.*infinity/);
});

test("a large database opens on its costly contexts, and then has all", async ({
  page,
  viewer,
}) => {
  await viewer.open(fixture("synthetic-v4"));
  const summary = page.locator("header .summary");
  const [whole, firstRows] = [await summary.textContent(), await viewer.labels.allTextContents()];

  // Zeros at the end of the tree's section make reading all of it take seconds.
  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  const [path, size] = [scratch("db/meta.db"), 900e6];
  const bytes = readFileSync(path);
  bytes.writeBigUInt64LE(BigInt(size) - bytes.readBigUInt64LE(0x48), 0x40);
  writeFileSync(path, bytes.subarray(0, -8));
  truncateSync(path, size);
  appendFileSync(path, bytes.subarray(-8));
  await summary.evaluate((element) => {
    const seen = Object.assign(window, { summaries: [] }).summaries;
    const watcher = new MutationObserver(() => seen.push(element.textContent));
    watcher.observe(element, { subtree: true, childList: true, characterData: true });
  });
  await viewer.open(scratch("db"));
  await expect(viewer.labels).toHaveText(firstRows);
  await expect(summary).toHaveText(whole, { timeout: 60_000 });
  expect(await page.evaluate("summaries")).toContainEqual(
    expect.stringMatching(/at least [\d,]+ contexts.*still loading/),
  );
});
