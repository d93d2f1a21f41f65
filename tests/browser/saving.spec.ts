// An offline copy holds what is shown, and nothing besides.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch, viewerOf } from "../support/page";

/** Saves a copy and opens it. `packed` is all that the file holds of the data, and of the view. */
async function saved(page, viewer, button = "Save as one HTML file") {
  await (await viewer.download(viewer.button(button))).saveAs(scratch("copy.html"));
  const html = readFileSync(scratch("copy.html"), "utf8");
  const files = [...html.matchAll(/data-key="\d+">data:[^,]*,([^<]*)/g)].map(([, text]) =>
    gunzipSync(Buffer.from(text, "base64")),
  );
  const other = await page.context().newPage();
  await other.goto(pathToFileURL(scratch("copy.html")).href);
  const copy = viewerOf(other);
  await expect.poll(copy.addressed).toBeTruthy();
  const [, description] = /id="offline-copy">([^<]*)/.exec(html);
  return { copy, packed: [...files, description, JSON.stringify(copy.addressed())].join("\n") };
}

async function remove(page, viewer, run) {
  await viewer.press("Shift+I");
  const row = page.locator(".run-table tr", { has: page.getByLabel(`Name of ${run}`) });
  await row.getByRole("button", { name: "Remove" }).click();
  await expect(row.getByRole("button", { name: "Put back" })).toBeVisible();
  await viewer.press("Escape");
}

function threeRuns() {
  scratch("runs/a-secret/run.folded", "main;classified 100\n");
  scratch("runs/before/run.folded", "main;solve 20\n");
  scratch("runs/tuned/run.folded", "main;solve 15\nmain;pack 2\n");
  return scratch("runs");
}

test("a removed run stays out, though the others have its file's name", async ({
  page,
  viewer,
}) => {
  await viewer.open(threeRuns());
  await remove(page, viewer, "a-secret");
  await viewer.row("pack").click();
  await expect(viewer.selected).toHaveText("pack");
  const { copy, packed } = await saved(page, viewer);
  await expect(copy.rows).toHaveText(await viewer.rows.allTextContents());
  await expect(copy.selected).toHaveText("pack");
  await expect(copy.row("solve")).toContainText(/20.*15/);
  expect(packed).toContain("main;solve 15");
  expect(packed).not.toMatch(/classified|secret/);
});

test("the one run that is left is saved alone", async ({ page, viewer }) => {
  await viewer.open(threeRuns());
  await remove(page, viewer, "a-secret");
  await remove(page, viewer, "before");
  const { copy, packed } = await saved(page, viewer);
  await expect(copy.row("<total>")).toContainText("17");
  await expect(copy.rows).toHaveText(await viewer.rows.allTextContents());
  expect(packed).not.toMatch(/secret|before/);
});

test("of an archive, only the runs that are shown are saved", async ({ page, viewer }) => {
  scratch("runs/private/notes.c", "classified notes");
  execFileSync("tar", ["-czf", scratch("runs.tgz"), "-C", threeRuns(), "."]);
  await viewer.open(scratch("runs.tgz"));
  await remove(page, viewer, "a-secret");
  const { copy, packed } = await saved(page, viewer);
  await expect(copy.rows).toHaveText(await viewer.rows.allTextContents());
  expect(packed).toContain("main;solve 15");
  expect(packed).not.toMatch(/classified|secret/);
});

test("a copy that lacks a rank which a host failed to send says so", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  for (const rank of [0, 1]) scratch(`host/rank${rank}.folded`, "main;solve 20\n");
  const host = await hosts.faulty(scratch("host"), () => false);
  await viewer.opens(() =>
    page.goto(link(site, ...[0, 1, 2].map((rank) => `${host}rank${rank}.folded`))),
  );
  const { copy } = await saved(page, viewer);
  await expect(copy.row("<total>")).toContainText("40");
  await expect(copy.rows.page().getByText("its numbers may be incomplete")).toBeVisible();
});

test("source code goes in only once the user has said so", async ({ page, viewer }) => {
  cpSync(fixture("solver.xml"), scratch("db/experiment.xml"));
  scratch("db/src/main.c", "int trade_secret;\n");
  execFileSync("tar", ["-cf", scratch("db.tar"), "-C", scratch(""), "db"]);
  for (const input of ["db", "db.tar"]) {
    await viewer.open(scratch(input));
    for (const [button, isIn] of [
      ["Save without it", false],
      ["Save with the source code", true],
    ]) {
      await page.bringToFront();
      await viewer.press("Control+s");
      await expect(page.getByRole("dialog")).toContainText("comes with 1 source file.");
      const { copy, packed } = await saved(page, viewer, button);
      await expect(copy.row("<total>")).toContainText("100 s");
      expect(packed.includes("trade_secret")).toBe(isIn);
    }
  }
});
