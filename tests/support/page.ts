import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { inflateSync } from "node:zlib";
import { test as base, expect } from "@playwright/test";
import { nativeProgram, startOpen } from "./command";

export { expect };

/** The page, as a user sees it. */
export function viewerOf(page) {
  const rows = page.getByRole("treegrid").locator("[role=row][aria-level]");
  const views = () =>
    page.evaluate(() => performance.getEntriesByName("callscope:first-view").length);
  const viewer = {
    rows,
    labels: rows.locator(".label"),
    selected: page.locator("[role=row][aria-selected=true] .label"),
    alert: page.getByRole("alert"),
    flame: page.locator("#flame canvas"),
    details: page.getByRole("region", { name: "Selected row" }),
    row: (name) => rows.filter({ has: page.getByText(name, { exact: true }) }).first(),
    tab: (name) => page.getByRole("tab", { name }),
    button: (name) => page.getByRole("button", { name, exact: true }),
    findings: page.locator(".finding"),
    /** Clicks the first finding with this text, and returns it once its view is shown. */
    async showFinding(text) {
      const finding = viewer.findings.filter({ hasText: text }).first();
      await finding.getByTitle("Show it").click();
      await expect(finding).toContainClass("open");
      return finding;
    },
    /** Shows a finding that is listed within another. */
    async showPart(head, text) {
      const finding = await viewer.showFinding(head);
      await finding.locator(".finding-part").filter({ hasText: text }).click();
      return finding;
    },
    /** Runs the palette's first command for these words, whose name must contain `name`. */
    async command(words, name = words) {
      await page.keyboard.press("Control+k");
      await page.getByRole("combobox", { name: "Command" }).fill(words);
      await expect(page.locator("#command-0")).toContainText(name);
      await page.keyboard.press("Enter");
    },
    /** Clicks a button or a menu's item, and returns the download that it starts. */
    async download(control) {
      const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
      return download;
    },
    /** The view in the address, which follows the page after a moment. */
    addressed() {
      const [, packed] = /state=\d+\.([\w-]+)/.exec(page.url()) ?? [];
      return packed && JSON.parse(inflateSync(Buffer.from(packed, "base64url")));
    },
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    pick: (...paths) =>
      page.setInputFiles(statSync(paths[0]).isDirectory() ? "#pick-folder" : "#pick-files", paths),
    async opens(action) {
      const before = await views();
      await action();
      await expect.poll(views).toBeGreaterThan(before);
    },
    open: (...paths) => viewer.opens(() => viewer.pick(...paths)),
    /** As from the desktop: the page gets real file system entries. */
    drop: (...files) => viewer.dropAt({ x: 700, y: 20 }, ...files),
    async dropAt(point, ...files) {
      const devtools = await page.context().newCDPSession(page);
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await devtools.send("Input.dispatchDragEvent", { type, ...point, data });
      }
    },
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** The place of a flame box, by its level and a share of the width. */
    async box(level, share) {
      const { width } = await viewer.flame.boundingBox();
      return { position: { x: width * share, y: level * 19 + 9 } };
    },
  };
  return viewer;
}

export const test = base.extend({
  site: [
    async ({ browserName: _ }, use) => {
      const { address, stop } = await startOpen([], nativeProgram());
      await use(address);
      stop();
    },
    { scope: "worker" },
  ],
  /** The page before it is anywhere, for a test that begins with a link. */
  visitor: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on(
      "console",
      (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()),
    );
    await use(viewerOf(page));
    expect(faults).toEqual([]);
  },
  /** The same, at the start page. */
  viewer: async ({ page, site, visitor }, use) => {
    await page.goto(site);
    await use(visitor);
  },
});

/** Writes a file in the test's own folder, and returns its path. */
export function scratch(name, content) {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  if (content !== undefined) writeFileSync(path, content);
  return path;
}
