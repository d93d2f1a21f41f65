// A view in an iframe on another site, as docs/javascript.md describes it.

import { callscope, fixture } from "../support/command";
import { test } from "../support/hosts";
import { expect, scratch, viewerOf } from "../support/page";

test("an embedded view works, and leaves focus, scrolling and history to its page", async ({
  page,
  viewer,
  hosts,
}) => {
  expect(callscope("publish", fixture("solver.xml"), "--out", scratch("site")).status).toBe(0);
  await viewer.opens(async () => page.goto(await hosts.python(scratch("site"))));
  await viewer.row("solve").click();
  await viewer.tab("Call graph").click();
  await expect.poll(() => JSON.stringify(viewer.addressed())).toContain('"pane":"graph"');
  const link = page.url();

  scratch(
    "blog/index.html",
    `<!doctype html><input autofocus><div style="height: 850px"></div>
    <iframe title="Profile" src="${link.replaceAll("&", "&amp;")}" allow="clipboard-write"
      sandbox="allow-scripts allow-same-origin allow-downloads allow-forms"
      style="width: 100%; height: 640px; border: 0"></iframe>`,
  );
  await page.goto((await hosts.python(scratch("blog"))).replace("127.0.0.1", "localhost"));
  const frame = page.frameLocator("iframe");
  const embedded = viewerOf(frame);
  await expect(embedded.selected).toHaveText("solve");
  await expect(frame.locator(".node.selected")).toContainText("solve");
  await expect(page.locator("input")).toBeFocused();
  expect(await page.evaluate(() => scrollY)).toBe(0);

  await embedded.tab("Bottom-up").click();
  await embedded.button("Copy link").click();
  await expect(frame.getByText("Link copied")).toBeVisible();
  const copied = await viewer.clipboard();
  expect(copied).toContain(link.split("&state=")[0]);
  expect(copied).not.toBe(link);
  await viewer.download(embedded.button("Save as one HTML file"));

  await page.goBack();
  expect(page.url()).toBe(link);
});
