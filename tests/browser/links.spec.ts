import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { callscope, fixture, report } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch, viewerOf } from "../support/page";

const STORED = JSON.parse(readFileSync(fixture("links.json"), "utf8"));

test.describe("of a hosted profile", () => {
  test.beforeEach(async ({ page, viewer, hosts, site }) => {
    const host = await hosts.faulty(fixture(""), () => false);
    await viewer.opens(() => page.goto(link(site, `${host}solver.xml`)));
  });

  test("a copied link shows the same view, in the page and in a report", async ({
    page,
    viewer,
    browser,
  }) => {
    await viewer.row("solve").click();
    await viewer.press("z", "s", "l", "ArrowDown", "ArrowRight", "ArrowDown");
    await page.getByRole("searchbox").fill("wait");
    await viewer.button("Copy link").click();
    await expect(page.getByText("Link copied")).toBeVisible();
    const [copied, shown] = [await viewer.clipboard(), await viewer.labels.allTextContents()];
    expect(shown.slice(0, 3)).toEqual(["solve", "MPI_Wait", "wait.c:41"]);

    const colleague = await browser.newPage();
    await colleague.goto(copied);
    const theirs = viewerOf(colleague);
    await expect(theirs.labels).toHaveText(shown);
    await expect(theirs.selected).toHaveText("wait.c:41");
    await expect(theirs.button("Loops and lines")).toHaveAttribute("aria-pressed", "true");
    await expect(colleague.getByRole("searchbox")).toHaveValue("wait");
    await colleague.close();

    expect(report(fixture("solver.xml"), "--state", copied).rows.map(({ name }) => name)).toEqual(
      shown,
    );
  });

  test("reload, back, forward, undo and redo", async ({ page, viewer }) => {
    const step = async (action) => {
      const before = page.url();
      await action();
      await expect(page).not.toHaveURL(before);
    };
    await expect(page).toHaveURL(/state=/);
    await step(() => viewer.tab("Flat").click());
    await step(() => viewer.button("Flatten").click());
    await step(() => viewer.row("wait.c").click());
    await viewer.press("Control+z");
    await expect(viewer.selected).toHaveText("<total>");
    await viewer.button("Undo").click();
    await expect(viewer.labels.nth(1)).toHaveText("solver");
    await step(() => viewer.press("Control+Shift+Z"));
    await step(() => viewer.button("Redo").click());
    await expect(viewer.button("Redo")).toBeDisabled();

    await page.reload();
    await expect(viewer.selected).toHaveText("wait.c");
    await page.goBack();
    await expect(viewer.labels.nth(1)).toHaveText("solver");
    await page.goBack();
    await expect(viewer.tab("Top-down")).toHaveAttribute("aria-selected", "true");
    await page.goForward();
    await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");
  });

  for (const { version, state, labels, selected } of STORED) {
    test(`a stored link of version ${version} to ${selected} still opens`, async ({
      page,
      viewer,
    }) => {
      await page.goto(`${page.url().split("&")[0]}&state=${state}`);
      await expect(viewer.labels).toHaveText(labels);
      await expect(viewer.selected).toHaveText(selected);
      await expect(page.getByRole("status")).toBeHidden();
    });
  }

  test("a view that can't be read is named, and the profile opens all the same", async ({
    page,
    viewer,
  }) => {
    const bare = page.url().split("&")[0];
    for (const [state, message] of [
      [STORED[0].state.slice(0, -9), /damaged or cut short/],
      ["99.AAAA", /newer Callscope/],
      ["<script>", /damaged/],
    ]) {
      await page.goto("about:blank");
      await page.goto(`${bare}&state=${state}`);
      await expect(viewer.alert).toHaveText(message);
      await expect(viewer.row("main")).toBeVisible();
    }
  });
});

test("a link to what is gone opens as near as it can, and says so", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const xml = readFileSync(fixture("solver.xml"), "utf8");
  const changed = xml
    .replace('n="dot"', 'n="axpy"')
    .replaceAll("CPUTIME", "REALTIME")
    .replace('l="20"', 'l="21"');
  const host = await hosts.faulty(scratch("host"), () => false);
  const input = scratch("host/solver.xml", changed);
  await page.goto(`${link(site, `${host}solver.xml`)}&state=${STORED[0].state}`);
  await expect(page.getByRole("status")).toHaveText(/metric.*CPUTIME.*row.*dot/);
  await expect(viewer.selected).toHaveText("loop at main.c:24");
  expect(callscope("report", input, "--state", STORED[0].state).stderr).toMatch(
    /no longer exists here: dot/,
  );
});

test("local files get no link, but their view survives a reload", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await expect(page).toHaveURL(/state=/);
  const first = page.url();
  await viewer.tab("Flat").click();
  await expect(page).not.toHaveURL(first);
  await viewer.button("Copy link").click();
  await expect(page.getByRole("dialog")).toHaveText(
    /never uploaded.*Save as one HTML file.*callscope publish/,
  );
  await page.goBack();
  await expect(viewer.tab("Top-down")).toHaveAttribute("aria-selected", "true");
  await page.goForward();
  await page.reload();
  await expect(page.getByRole("status")).toContainText("Open the same files");
  await viewer.open(fixture("solver.xml"));
  await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");
});

test("an offline copy opens from disk with no network, and can be saved again", async ({
  page,
  viewer,
  browser,
  hosts,
  site,
}) => {
  const save = async (page, name) => {
    const own = viewerOf(page);
    const download = await own.download(own.button("Save as one HTML file"));
    await download.saveAs(scratch(name));
    return pathToFileURL(scratch(name)).href;
  };
  const offline = await (await browser.newContext({ offline: true })).newPage();
  const copy = viewerOf(offline);
  const host = await hosts.faulty(fixture(""), () => false);
  await viewer.opens(() => page.goto(link(site, `${host}synthetic-v4/`)));
  await viewer.press("2", "s", "ArrowDown");
  await expect(viewer.selected).toHaveText("io_pack_stress_18");
  await offline.goto(await save(page, "first.html"));
  await expect(copy.selected).toHaveText("io_pack_stress_18");
  await offline.goto(await save(offline, "second.html"));
  await expect(copy.details).toContainText("exclusive 2774457 usec");

  const name = "<script>alert(1)<!--";
  await viewer.open(scratch(name, "main;</script> 1\n"));
  await offline.goto(await save(page, "third.html"));
  await expect(offline.getByRole("heading")).toHaveText(name);
  await expect(copy.labels).toHaveText(["<total>", "main", "</script>"]);
  await offline.context().close();
});
