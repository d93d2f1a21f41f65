// The command palette, and what axe-core says of each pane and dialog.

import { cpSync } from "node:fs";
import axe from "axe-core";
import { corpus, fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

async function expectAccessible(page, what) {
  // A fading element has no settled contrast.
  await page.evaluate(() => Promise.all(document.getAnimations().map((own) => own.finished)));
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  // Describing the elements that pass would take most of the time.
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, any }) => `${id}: ${html} ${any[0]?.message}`));
  expect.soft(serious, what).toEqual([]);
}

for (const colorScheme of ["light", "dark"]) {
  test.describe(`in ${colorScheme}`, { tag: colorScheme === "dark" ? "@release" : [] }, () => {
    test.use({ colorScheme });

    test("no pane or dialog has a serious violation", async ({ page, viewer }) => {
      test.slow();
      await expectAccessible(page, "the start page");
      await viewer.open(corpus("hpctoolkit/v4-lulesh-mpi"));
      await viewer.showFinding("<omp barrier wait> waits");
      await expect(page.locator(".plot")).toBeVisible();
      await expectAccessible(page, "a finding");
      for (const [words, shown] of [
        ["Trace", ".trace-status p"],
        ["Call graph", "#upper-pane svg"],
        ["Info", "#upper-pane table, #upper-pane dl"],
        ["Show or hide the source code", ".code-pane"],
        ["Choose columns", ".popup input"],
        ["Transform the tree", ".popup"],
        ["Derive a metric", "dialog input"],
        ["Add or arrange inputs", "dialog"],
        ["Open address", "dialog"],
        ["Copy link", "dialog"],
        ["Keyboard shortcuts", "dialog"],
      ]) {
        await viewer.command(words);
        await expect(page.locator(shown).first()).toBeVisible();
        await expectAccessible(page, words);
        await viewer.press("Escape");
      }
      await viewer.press("Control+k");
      await expect(page.locator("#command-0")).toBeVisible();
      await expectAccessible(page, "the palette");
    });

    test("nor has a comparison, a pattern, source code or an error", async ({ page, viewer }) => {
      const runs = ["fair", "unfair"].map((name) => corpus(`hpctoolkit/xml22-stencil-${name}`));
      await viewer.opens(() => viewer.drop(...runs));
      await viewer.showFinding("Regression");
      await expectAccessible(page, "a comparison");
      await page.getByRole("searchbox").fill("main >> *");
      await expect(page.locator(".match-count")).toContainText("matches");
      await expectAccessible(page, "a pattern");
      cpSync(fixture("solver.xml"), scratch("db/experiment.xml"));
      scratch("db/src/main.c", 'for (int i = 0; i < 9; i++) puts("text"); // note\n'.repeat(35));
      await viewer.open(scratch("db"));
      await viewer.row("solve").click();
      await viewer.press("v");
      await expect(page.locator(".cm-editor")).toBeVisible();
      await expectAccessible(page, "source code");
      await viewer.pick(fixture("README.md"));
      await expect(viewer.alert).toBeVisible();
      await expectAccessible(page, "an error");
    });
  });
}

test("the palette has every command of the key sheet and the menus", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await viewer.row("solve").click();
  await viewer.press("?");
  await expect(page.locator(".key-sheet")).toBeVisible();
  const wanted = await page.locator(".key-sheet p > span").allTextContents();
  await viewer.press("Escape");
  for (const menu of await page.locator(".tool[aria-expanded]:not(#columns)").all()) {
    await menu.click();
    await expect(page.getByRole("menuitem").first()).toBeVisible();
    wanted.push(
      ...(await page.getByRole("menuitem").evaluateAll((all) => all.map((own) => own.ariaLabel))),
    );
    await viewer.press("Escape");
  }
  await viewer.press("Control+k");
  await expect(page.locator("#command-0")).toBeVisible();
  const listed = await page.locator("#commands span").allTextContents();
  expect(wanted.length).toBeGreaterThan(60);
  const missing = wanted.filter((label) => !listed.some((own) => own.endsWith(label)));
  // These move a cursor or a picture by steps.
  const gestures =
    /^(Move|Collapse, expand|Row menu|Pan|Zoom (in, |the|to an area)|Set and move|Change the depth)/;
  expect(missing.filter((label) => !gestures.test(label))).toEqual(["Find a command"]);
});

test("the palette takes words in any order, arrows and clicks", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await page.getByRole("searchbox").focus();
  await viewer.command("up bottom", "Bottom-up");
  await expect(viewer.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");

  await viewer.button("Commands").click();
  const field = page.getByRole("combobox", { name: "Command" });
  await field.fill("no such thing");
  await viewer.press("ArrowDown", "Enter");
  await expect(page.getByText("No command has these words.")).toBeVisible();
  await field.fill("flat");
  await viewer.press("ArrowDown", "ArrowUp", "Enter");
  await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");

  await viewer.press("Control+k");
  await page.getByRole("option", { name: "Show or hide the findings" }).click();
  await expect(page.getByRole("complementary", { name: "Findings" })).toBeHidden();
});
