// Phones, and windows with little room.

import { corpus } from "../support/command";
import { expect, scratch, test } from "../support/page";

const LULESH = () => corpus("hpctoolkit/v4-lulesh-mpi");

async function expectWholeName(viewer, name) {
  const label = viewer.row(name).locator(".label");
  await expect(label).toBeInViewport({ ratio: 1 });
  expect(await label.evaluate((own) => own.scrollWidth - own.clientWidth)).toBe(0);
}

test("a phone shows one pane at a time, each of them readable", async ({ page, viewer }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await viewer.open(LULESH());
  await expectWholeName(viewer, "CalcHourglassControlForElems");
  await expect(viewer.row("<total>").locator(".cell").first()).toBeInViewport({ ratio: 0.99 });
  const panes = {
    Picture: viewer.flame,
    Findings: viewer.findings.first(),
    Ranks: page.locator(".statistics"),
    Code: page.getByRole("complementary", { name: "Source code" }),
    Table: page.locator("#table"),
  };
  for (const name of Object.keys(panes)) {
    await page.getByRole("navigation", { name: "Panes" }).getByRole("button", { name }).click();
    for (const [other, pane] of Object.entries(panes)) {
      await expect(pane, `${other} in ${name}`).toBeVisible({ visible: other === name });
    }
    await expect(panes[name]).toBeInViewport({ ratio: 0.99 });
    // The top bar, the search and one toolbar are all that is above a pane.
    expect((await page.locator(".layers").boundingBox()).y).toBeLessThan(80);
    for (const bar of await page.locator(".toolbar:visible").all()) {
      expect((await bar.boundingBox()).height).toBeLessThan(40);
    }
    if (name === "Findings")
      expect((await panes.Findings.locator("b").boundingBox()).height).toBeLessThan(20);
  }

  await viewer.press("6");
  await expect(page.locator(".trace-status")).toContainText("0 to 8.19 s");
  await viewer.button("Zoom in").click();
  await expect(page.locator(".trace-status")).toContainText(/2\.0\d+ s to 6\.1\d+ s/);
  await page.setViewportSize({ width: 1440, height: 900 });
  await expect(page.locator("#table")).toBeVisible();
  await expect(page.locator(".trace-status")).toContainText(/2\.0\d+ s to 6\.1\d+ s/);
});

test("with two panes open at 1024 px, names stay and the rest gives way", async ({
  page,
  viewer,
}) => {
  await page.setViewportSize({ width: 1024, height: 768 });
  await viewer.open(LULESH());
  await viewer.press("v", "r");
  await expect(page.locator(".statistics")).toBeVisible();
  await expectWholeName(viewer, "CalcVolumeForceForElems");
  await expect(viewer.row("CalcVolumeForceForElems").locator(".sketch, .badge")).toHaveCount(0);
  await expect(viewer.row("<total>").locator(".cell").first()).toBeInViewport({ ratio: 0.99 });
});

test("the tools of a comparison stay in one line on a laptop", async ({ page, viewer }) => {
  const runs = ["fair", "unfair"].map((name) => corpus(`hpctoolkit/xml22-stencil-${name}`));
  await viewer.opens(() => viewer.drop(...runs));
  const bar = page.locator(".toolbar").filter({ has: page.getByRole("searchbox") });
  await expect(viewer.button("Both runs")).toBeVisible();
  for (const width of [1200, 1280, 1366, 1440, 1536, 1600]) {
    await page.setViewportSize({ width, height: 800 });
    expect((await bar.boundingBox()).height, `at ${width}`).toBeLessThan(40);
  }
});

test("on a phone, no number of a comparison lies half under the names", async ({
  page,
  viewer,
}) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await viewer.open(
    scratch("before.folded", "main 3787\n"),
    scratch("after.folded", "main 3926\n"),
  );
  const [name, ...cells] = await viewer
    .row("main")
    .getByRole("gridcell")
    .evaluateAll((all) => all.map((own) => own.getBoundingClientRect()));
  expect(cells.map(({ left }) => Math.round(left))).toContain(Math.round(name.right));
  expect(await page.locator("#table").evaluate((table) => table.scrollLeft)).toBeGreaterThan(0);
});

test.describe(() => {
  test.use({ hasTouch: true, viewport: { width: 390, height: 780 } });

  test("two fingers zoom the trace, and set no crosshair", async ({ page, viewer }) => {
    await viewer.open(LULESH());
    await viewer.press("6");
    await expect(page.getByRole("region", { name: "Functions in the picture" })).toBeVisible();
    const devtools = await page.context().newCDPSession(page);
    const touch = (type, ...places) =>
      devtools.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: places.map((x, id) => ({ x, y: 200, id })),
      });
    await touch("touchStart", 200, 260);
    await touch("touchMove", 170, 290);
    await touch("touchEnd");
    await expect(page.locator(".trace-status")).toContainText(/2\.0\d+ s to 6\.1\d+ s/);
    await expect(page.getByRole("region", { name: "Call stack" })).toContainText(
      "Click in the picture",
    );
  });
});
