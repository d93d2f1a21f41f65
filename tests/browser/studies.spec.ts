import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { callscope, startOpen } from "../support/command";
import { test } from "../support/hosts";
import { expect, scratch } from "../support/page";
import { noisyRun, noisyRuns, weakScaling } from "../support/recordings";
import { publish } from "../support/sites";

const dots = (page) => page.locator(".study-plot [data-run]");

test("dropped repeats get a verdict, grey noise, and an outlier that can be left out", async ({
  page,
  viewer,
}) => {
  const base = noisyRuns("base", [1000, 1000, 1000, 1000, 1000, 9000]);
  await viewer.opens(() => viewer.drop(base, noisyRuns("slow", [1400, 1400, 1400])));
  await viewer.button("Repeats").click();
  await expect(page.locator(".verdict")).toContainText("Unclear");
  await viewer.tab("Study").click();
  await expect(dots(page)).toHaveCount(9);

  const runs = page.getByRole("region", { name: "Runs" });
  await runs.getByRole("row", { name: "outlier" }).getByRole("button").click();
  await page.getByRole("menuitem", { name: "Leave it out" }).click();
  await expect(page.locator(".verdict")).toContainText(/Slower: slow costs (9.9|10.[01])% more/);
  await expect(viewer.row("solve").locator(".more").first()).toContainText(/\+(399|40[01])/);
  await expect(viewer.row("pack").locator(".more, .less")).toHaveCount(0);
  await expect(viewer.row("pack")).toContainText("±");
});

test("a prediction is marked, is in the link, and saves as SVG", async ({
  page,
  visitor: viewer,
}) => {
  const { address, stop } = await startOpen([weakScaling("runs"), "--labels", "np{ranks}.folded"]);
  await viewer.opens(() => page.goto(address));
  await viewer.tab("Study").click();
  await page.getByLabel("Model over").selectOption("ranks");
  await page.getByLabel("Predict at").fill("100000");
  await viewer.press("Enter");
  await expect(viewer.row("gather")).toContainText("100 k");
  await viewer.row("gather").click();
  await viewer.button("Log y").click();
  await expect.poll(() => viewer.addressed()?.settings.study?.logY).toBe(true);

  await page.reload();
  await expect(page.getByText("Predicted, not measured")).toBeVisible();
  await expect(viewer.button("Log y")).toHaveAttribute("aria-pressed", "true");
  const saved = await viewer.download(viewer.button("Save as SVG"));
  const svg = readFileSync(await saved.path(), "utf8");
  expect([svg.match(/data-run/g).length, svg]).toEqual([5, expect.stringContaining("1 * ranks")]);
  stop();
});

test("a published study has few columns, and its dots lead to the runs", async ({
  page,
  visitor: viewer,
  hosts,
}) => {
  const site = scratch("site");
  for (let step = 0; step < 8; step++) {
    const run = scratch(`c${step}.folded`, noisyRun(step, step < 4 ? 1000 : 1500));
    publish(site, run, "--study", "nightly", "--name", `c${step}`);
  }
  await page.goto(await hosts.python(site));
  await expect(viewer.findings.first()).toContainText("From c4 on, solve costs");
  expect(await page.getByRole("treegrid").getByRole("columnheader").count()).toBeLessThan(7);

  await viewer.tab("Study").click();
  await dots(page).nth(4).click();
  await page.getByRole("menuitem", { name: "Compare c4 with c3" }).click();
  await expect(viewer.flame).toBeVisible();
  await expect(viewer.row("solve")).toContainText(/\+(49|50)\d/);
  await viewer.tab("Study").click();
  await dots(page).nth(6).click();
  await viewer.opens(() => page.getByRole("menuitem", { name: "Open c6" }).click());
  await expect(page).toHaveTitle(/c6/);
});

test("an offline copy draws its study", async ({ page, visitor: viewer }) => {
  const [runs, copy] = [noisyRuns("runs", Array(6).fill(1000)), scratch("copy.html")];
  expect(callscope("export", runs, "--history", "--to", "html", "--out", copy).status).toBe(0);
  await page.goto(pathToFileURL(copy).href);
  await viewer.tab("Study").click();
  await expect(dots(page)).toHaveCount(6);
});
