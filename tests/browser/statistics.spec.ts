// When the sources of a hosted database are read for statistics, and when they are not.

import { cpSync, readFileSync } from "node:fs";
import { fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

const SOURCES_FILE = "experiment-1.mdb";

/** Writes a database whose ranks all have the same values, in one file, and returns its folder. */
function database(rankCount) {
  const values = readFileSync(
    fixture("synthetic-xml/1.synthetic-000000-000-a8c00270-10000-0.metric-db"),
  );
  const header = Buffer.alloc(8 + 16 * rankCount);
  header.writeUInt32BE(rankCount, 4);
  for (let rank = 0; rank < rankCount; rank++) {
    header.writeUInt32BE(rank, 8 + 16 * rank);
    header.writeBigUInt64BE(BigInt(header.length + rank * values.length), 16 + 16 * rank);
  }
  scratch(`db/${SOURCES_FILE}`, Buffer.concat([header, ...Array(rankCount).fill(values)]));
  cpSync(fixture("synthetic-xml/experiment.xml"), scratch("db/experiment.xml"));
  return scratch("db");
}

async function showImbalance(page, viewer) {
  await viewer.button("Columns").click();
  await page.getByLabel("What the columns measure").selectOption("Imbalance: max / mean");
  await page.getByRole("checkbox", { name: "inclusive" }).first().check();
  await viewer.press("Escape");
  return page.getByRole("columnheader", { name: "max / mean" });
}

async function expectStatistics(viewer) {
  await expect(viewer.row("<total>")).toContainText("1.00×");
  await expect(viewer.rows.locator(".cell", { hasText: "…" })).toHaveCount(0);
  await expect(viewer.row("<total>").locator(".sketch")).toBeVisible();
}

/** The count once it has stopped growing. A sort reads on after the rows on screen have values. */
async function finalCount(page, count: () => number): Promise<number> {
  for (let earlier = -1; earlier !== count(); await page.waitForTimeout(1500)) {
    await expect(page.getByLabel("Reading the ranks")).toBeHidden();
    earlier = count();
  }
  return count();
}

test("undo reads no source again", async ({ page, viewer, hosts, site }) => {
  let requestCount = 0;
  // 24 MB, which is more than the page keeps of a host's answers.
  const host = await hosts.faulty(database(2500), ({ url }) => {
    if (url.endsWith(SOURCES_FILE)) requestCount++;
  });
  await viewer.opens(() => page.goto(link(site, host)));
  await expect(viewer.findings.first()).toBeVisible();
  const heading = await showImbalance(page, viewer);
  await heading.click();
  await expect(heading).toHaveAttribute("aria-sort", "descending");
  await expectStatistics(viewer);
  const selected = await viewer.selected.innerText();
  await viewer.rows.nth(1).click();
  await expect(viewer.selected).not.toHaveText(selected);
  await expectStatistics(viewer);

  const before = await finalCount(page, () => requestCount);
  expect(before).toBeGreaterThan(10);
  await viewer.press("Control+z");
  await expect(viewer.selected).toHaveText(selected);
  await expect(heading).toHaveAttribute("aria-sort", "descending");
  await expectStatistics(viewer);
  expect(await finalCount(page, () => requestCount)).toBe(before);
});

test("after a failed read, each action asks the host again", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  let [isDown, refusalCount] = [true, 0];
  // The start of the file lists the ranks, and is needed to open the database.
  const host = await hosts.faulty(database(16), ({ url, headers }, response) => {
    const isOfValues = url.endsWith(SOURCES_FILE) && !headers.range?.startsWith("bytes=0-");
    if (isDown && isOfValues) refusalCount++;
    return isDown && isOfValues && response.writeHead(403).end();
  });
  await viewer.opens(() => page.goto(link(site, host)));
  await showImbalance(page, viewer);
  const notice = page.locator(".banner", { hasText: "403" });
  await expect(notice).toBeVisible();
  await expect(viewer.findings.first()).toBeVisible();
  await expect(viewer.rows.locator(".cell", { hasText: "…" })).toHaveCount(0);
  await expect(viewer.row("<total>")).not.toContainText("1.00×");

  for (const row of [1, 2, 1, 2]) {
    const before = refusalCount;
    await viewer.rows.nth(row).click();
    await expect.poll(() => refusalCount).toBeGreaterThan(before);
    await expect(notice).toBeVisible();
    await expect(viewer.rows.locator(".cell", { hasText: "…" })).toHaveCount(0);
  }

  isDown = false;
  await viewer.rows.nth(1).click();
  await expectStatistics(viewer);
  await expect(notice).toBeHidden();
});
