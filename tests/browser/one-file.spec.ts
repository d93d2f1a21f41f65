// An offline copy without files is the plain viewer: `callscope.html`.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

/** Saves a copy, takes its data out, and returns the address of what is left. */
async function viewerFile(viewer) {
  await viewer.open(fixture("solver.folded"));
  const download = await viewer.download(viewer.button("Save as one HTML file"));
  const html = readFileSync(await download.path(), "utf8")
    .replace(/(?<=id="offline-copy">)[^<]*/, '{"version":1,"state":"","files":[]}')
    .replace(/<script type="text\/plain" data-key="0">[^<]*<\/script>/, "");
  return pathToFileURL(scratch("callscope.html", html)).href;
}

test("from disk, it has a start page, takes dropped files and saves copies", async ({
  page,
  viewer,
}) => {
  await page.goto(await viewerFile(viewer));
  await expect(viewer.button("Choose files")).toBeVisible();
  await expect(viewer.alert).toHaveCount(0);
  await expect(viewer.button("Open the example")).toHaveCount(0);

  await viewer.opens(() => viewer.drop(fixture("solver.xml")));
  await expect(viewer.row("<total>")).toContainText("100 s");
  await (await viewer.download(viewer.button("Save as one HTML file"))).saveAs(scratch("a.html"));
  await page.getByTitle("Start page").click();
  await expect(viewer.button("Choose files")).toBeVisible();
  await page.goBack();
  await expect(viewer.row("<total>")).toContainText("100 s");

  await page.goto(pathToFileURL(scratch("a.html")).href);
  await expect(viewer.row("<total>")).toContainText("100 s");
});

test("from disk, it opens addresses and links", async ({ page, viewer, hosts }) => {
  const [file, host] = [await viewerFile(viewer), await hosts.faulty(fixture(""), () => false)];
  await page.goto(link(file, `${host}solver.xml`));
  await expect(viewer.row("<total>")).toContainText("100 s");
  await viewer.button("Copy link").click();
  await expect(page.getByText("It works on this machine only")).toBeVisible();

  await page.getByTitle("Start page").click();
  await page.getByRole("textbox", { name: "Open address" }).fill(`${host}solver.folded`);
  await viewer.opens(() => viewer.press("Enter"));
  await expect(viewer.row("solve")).toContainText("85");
});
