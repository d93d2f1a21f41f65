import { readFileSync } from "node:fs";
import { corpus, fixture, report } from "../support/command";
import { expect, scratch, test } from "../support/page";

const cells = (viewer, name) => viewer.row(name).locator(".cell");

async function add(viewer, path) {
  await viewer.press("Shift+I");
  await viewer.open(path);
}

test("two files are compared, with what is new and gone, and pooled by one click", async ({
  page,
  viewer,
}) => {
  await viewer.open(
    scratch("before", "main;kept 50\nmain;old 50\n"),
    scratch("after", "main;kept 75\nmain;young 25\n"),
  );
  await expect(cells(viewer, "kept")).toHaveText([
    "50 50.0%",
    "75 75.0%",
    "+25 25.0%",
    "+25 25.0%",
    "1.50×",
  ]);
  await expect(viewer.row("old")).toContainText("gone");
  await expect(viewer.row("young")).toContainText("new");
  await expect(page.getByText("Unmatched cost: 50.0% gone, 25.0% new")).toBeVisible();
  await expect(page.getByRole("img", { name: "Colours from -50 to 50" })).toBeVisible();
  await viewer.flame.hover(await viewer.box(2, 0.75));
  await expect(page.getByRole("tooltip")).toHaveText(/old.*difference -50/);

  await page.getByLabel("Baseline").selectOption("after");
  await expect(cells(viewer, "kept").nth(2)).toHaveText("-25 -25.0%");
  await viewer.button("Pool").click();
  await expect(cells(viewer, "kept").first()).toHaveText("125 62.5%");
  await viewer.button("Undo").click();
  await expect(cells(viewer, "kept").nth(2)).toHaveText("-25 -25.0%");
});

test("many files are pooled, and a broken one is named", async ({ page, viewer }) => {
  for (const rank of [0, 1, 2]) scratch(`run/${rank}.folded`, `main;work ${rank + 1}\n`);
  scratch("run/3.folded", "");
  await viewer.open(scratch("run"));
  await expect(cells(viewer, "work").first()).toHaveText("6 100.0%");
  await expect(page.getByRole("status")).toContainText("Skipped run/3.folded: the file is empty");
});

test("inputs are added, renamed, reordered, removed, and merged onto the first", async ({
  page,
  viewer,
}) => {
  await viewer.open(scratch("a", "main;x 1\n"));
  await add(viewer, scratch("b", "main;x 2\nmain;y 6\n"));
  await page.getByLabel("Name of b").fill("tuned");
  await viewer.press("Enter");
  await expect(page.locator(".heading").nth(2)).toContainText("tuned");
  await page.getByLabel("Merge only onto").check();
  await expect(page.locator(".banner")).toContainText("tuned: 75.00% of samples");
  await page.getByLabel("Move tuned up").click();
  await expect(page.locator(".heading").nth(1)).toContainText("tuned");
  await page.getByRole("button", { name: "Remove" }).first().click();
  await expect(page.locator(".row .label")).toHaveText(["<total>", "main", "x"]);
});

test("sources are plotted, measured, sorted, chosen and singled out", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await expect(viewer.row("main").locator(".sketch")).toBeVisible();
  await viewer.press("2", "r", "c");
  await page.getByLabel("What the columns measure").selectOption("Imbalance: max / mean");
  await page.getByRole("checkbox", { name: "CPUTIME (sec) inclusive" }).check();
  await viewer.press("Escape");
  await page.getByRole("columnheader", { name: "max / mean" }).click();
  await expect(viewer.labels).toHaveText([
    "<total>",
    "dot",
    /partial/,
    "MPI_Wait",
    "main",
    "solve",
  ]);
  await expect(cells(viewer, "MPI_Wait").nth(2)).toHaveText("1.86×");

  const pane = page.getByRole("complementary", { name: "Ranks" });
  await viewer.row("MPI_Wait").click();
  await expect(pane).toContainText("min2.00 smean14.0 smax26.0 sstddev12.0 s");
  await pane.getByLabel("Choose ranks").fill("rank 1");
  await viewer.press("Enter");
  await expect(cells(viewer, "MPI_Wait").first()).toHaveText("26.0 s 52.0%");
  await expect
    .poll(() => report(fixture("solver.xml"), "--state", page.url()).metrics[0].total)
    .toBe(50);
  await pane.getByLabel("Choose ranks").fill("rank 9");
  await viewer.press("Enter");
  await expect(viewer.alert).toContainText("No rank or thread fits");
  await pane.getByLabel("Choose ranks").fill("");
  await viewer.press("Enter");
  await pane.getByLabel("rank 1 thread 0").uncheck();
  await expect(cells(viewer, "MPI_Wait").first()).toHaveText("2.00 s 4.0%");
  await pane.getByLabel("rank 1 thread 0").check();

  await pane.locator(".plot").click({ position: { x: 250, y: 60 } });
  await expect(page.getByText("rank 1 thread 0 against the mean of the others")).toBeVisible();
  await expect(cells(viewer, "MPI_Wait").nth(2)).toHaveText("+24.0 s 48.0%");
});

test("threads are grouped by rank, and idle ones counted on request", async ({ page, viewer }) => {
  await viewer.open(corpus("hpctoolkit/v4-lulesh-mpi"));
  await viewer.press("r");
  await expect(page.getByText("81 of 135 threads count")).toBeVisible();
  await page.getByLabel("Count idle").check();
  await expect(page.getByText("135 of 135 threads count")).toBeVisible();
  await page.getByLabel("Group threads").selectOption("rank");
  await expect(page.getByText("27 of 27 ranks count")).toBeVisible();
  // 638.02 s over 27 ranks.
  await expect(page.locator(".statistics")).toContainText("mean23.6 s");
});

test("a plot of 100,000 sources has a bounded number of bars", async ({ page, viewer }) => {
  const data = Array.from({ length: 100_000 }, (_, rank) => [rank, rank === 77_777 ? 9 : 1, 0]);
  const column_metadata = [true, true, false].map((is_value) => ({ is_value }));
  await viewer.open(
    scratch(
      "many.json",
      JSON.stringify({
        data,
        columns: ["mpi.rank", "count", "path"],
        column_metadata,
        nodes: [{ label: "main" }],
      }),
    ),
  );
  await viewer.press("r");
  await viewer.button("Sorted").click();
  await page.locator(".plot").focus();
  await viewer.press("ArrowRight");
  await expect(page.getByText("rank 77777: 9, the highest of 391")).toBeVisible();
  await viewer.button("Histogram").click();
  await expect(page.getByText("99999 from 1 to 1.40")).toBeVisible();
});

for (const pair of [
  ["xml22-stencil-fair", "xml22-stencil-unfair"],
  ["v4-loops-perf-earlier", "v4-loops-perf"],
]) {
  test(`${pair.join(" and ")} differ as other tools say`, async ({ page, viewer }) => {
    const paths = pair.map((name) => corpus(`hpctoolkit/${name}`));
    await viewer.opens(() => viewer.drop(...paths));
    await viewer.tab("Bottom-up").click();
    // The heading changes together with the rows, and the top-down view has rows of the same names.
    await expect(page.getByRole("columnheader").first()).toContainText("and its callers");
    await page.getByLabel("Baseline").selectOption(pair[0]);
    const [before, after] = paths.map(
      (path) => JSON.parse(readFileSync(`${path}.expected.json`, "utf8")).metrics,
    );
    const metric = (await page.getByLabel("Metric", { exact: true }).inputValue()).replace(
      `${pair[1]}: `,
      "",
    );
    const [a, b] = [before, after].map(
      (metrics) => metrics.find(({ name }) => name === metric).functions,
    );
    const common = a.filter(({ name }) => b.some((other) => other.name === name)).slice(0, 4);
    expect(common.length).toBeGreaterThan(2);
    for (const { name, inclusive } of common) {
      const exact = Number.parseFloat(await cells(viewer, name).nth(2).getAttribute("title"));
      const expected = b.find((other) => other.name === name).inclusive - inclusive;
      expect(Math.abs(exact - expected), name).toBeLessThanOrEqual(3e-5 * inclusive);
    }
  });
}

test("a scaling study in one drop", async ({ page, viewer }) => {
  await viewer.opens(() => viewer.drop(corpus("scaling/lulesh-weak")));
  await page.getByLabel("Scaling").selectOption("weak");
  await expect(cells(viewer, "main").nth(2)).toHaveText("+46.60%");
  await viewer.button("Hot path").click();
  await expect(viewer.selected).toHaveText("CalcHourglassControlForElems");
  await expect(page.locator(".curve text")).toHaveText(["1", "8", "27", "64"]);

  await viewer.button("Inputs (4)").click();
  await page.getByLabel(/Ranks of .*64cores/).fill("32");
  await viewer.press("Enter");
  // 100 (3276896329 / 32 - 27339729) / (3276896329 / 32)
  await expect(page.locator(".row .cell").nth(2)).toHaveText("+73.30%");
});
