// Runs that are made of ranks: the table of runs, the choice of ranks, and their common clock.

import { deflateSync } from "node:zlib";
import { corpus, startOpen } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder, perfScript, rankFiles } from "../support/recordings";

const cells = (viewer, name) => viewer.row(name).locator(".cell");
const runNames = (page) => page.getByLabel("Baseline").locator("option");

async function type(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

async function define(page, viewer, name, formula) {
  const file = { format: "callscope-formulas", version: 1, formulas: [{ name, formula }] };
  await viewer.command("Derive a metric");
  await page.getByLabel("File of formulas").setInputFiles(scratch("f.json", JSON.stringify(file)));
}

test("a folder of perf files is one run, and its ranks have their threads", async ({
  page,
  viewer,
}) => {
  await viewer.open(corpus("recordings/mpi/before-np4"));
  await expect(page.getByRole("banner")).toContainText(/before-np4.*4 ranks · 7 threads/);
  await expect(viewer.button("Pool")).toHaveAttribute("aria-pressed", "true");
  await viewer.showPart("waits for sweep", "uneven over 4 ranks");
  await expect(page.locator(".statistics")).toContainText("2.05×");
  await expect(page.locator(".ticks > li:has(.ticks)")).toHaveCount(3);
  await expect(page.locator("body")).not.toContainText(/\bsources\b/i);

  await viewer.button("Compare").click();
  await expect(runNames(page)).toHaveText([0, 1, 2, 3].map((rank) => `rank${rank}.perf`));
  await viewer.button("Pool").click();
  await expect(page.getByText("One run of 4 ranks")).toBeVisible();
});

test("dropped folders are runs, before is the baseline, and a saved copy keeps them", async ({
  page,
  viewer,
}) => {
  const runs = Object.entries({ after: [7, 6], before: [5, 5] });
  await viewer.opens(() =>
    viewer.drop(...runs.map(([name, costs]) => folder(name, rankFiles(costs)))),
  );
  await expect(cells(viewer, "work").nth(2)).toHaveText("+3 30.0%");
  const download = await viewer.download(viewer.button("Save as one HTML file"));
  await download.saveAs(scratch("copy.html"));
  await page.goto(`file://${scratch("copy.html")}`);
  await expect(runNames(page)).toHaveText(["before", "after"]);
  await expect(cells(viewer, "work").nth(2)).toHaveText("+3 30.0%");
});

test("files are regrouped by a template and by hand, and a count is corrected", async ({
  page,
  viewer,
}) => {
  const flat = { a_x1: "main 1\n", a_x2: "main 2\n" };
  await viewer.pick(folder("logs", flat));
  await expect(viewer.alert).toContainText("most have no call path");
  const files = {
    a_x1: "main;f 1\n",
    a_x2: "main;f 2\n",
    b_x1: "main;f 10\n",
    b_x2: "main;f 20\n",
  };
  await viewer.open(folder("flat", files));
  await viewer.press("Shift+I");
  const table = page.getByRole("table", { name: "Runs" });
  await expect(table).toContainText("a guess: one a file");
  await type(page.getByLabel("Labels from paths"), "np{ranks}");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
    "fits the end of no path",
  );
  await type(page.getByLabel("Labels from paths"), "{case}_x{rank}");
  await expect(table.locator("tbody")).toHaveText([/names · lacks 0a/, /names · lacks 0b/]);
  await expect(cells(viewer, "main").first()).toHaveText("3 100.0%");

  await page.getByLabel("Files of a_x*").click();
  await page.getByLabel("Run of a_x2").selectOption("b_x*");
  await expect(cells(viewer, "main").nth(1)).toHaveText("32 100.0%");
  await type(table.getByRole("spinbutton").first(), "8");
  await expect(table).toContainText("corrected from 1");
  await viewer.button("Infer runs anew").click();
  await expect(cells(viewer, "main").nth(1)).toHaveText("30 100.0%");
  await type(page.getByLabel("Only runs where"), "case=b");
  await expect(cells(viewer, "main").first()).toHaveText("30 100.0%");
  await expect(page.getByText("1 run left out by case=b")).toBeVisible();
});

test("adding, removing and regrouping read only what is new", async ({ page, visitor: viewer }) => {
  const { address, stop } = await startOpen([folder("before", rankFiles([5, 5]))]);
  await viewer.opens(() => page.goto(address));
  await viewer.press("Shift+I");
  await expect(page.getByRole("table", { name: "Runs" })).toBeVisible();
  await expect(viewer.findings.first()).toBeVisible();
  // From here on, the first run's files can't be read again.
  stop();
  await viewer.pick(scratch("broken", ""));
  await expect(viewer.alert).toContainText("the file is empty");
  await viewer.open(folder("after", rankFiles([6, 6, 6])));
  await expect(cells(viewer, "work").nth(2)).toHaveText("+8 80.0%");
  await page.getByLabel("Files of after").click();
  await page.getByLabel("Run of rank2.folded").selectOption("A new run");
  await expect(runNames(page)).toHaveCount(3);
  await page.getByRole("button", { name: "Remove" }).first().click();
  await expect(cells(viewer, "work").first()).toHaveText("12 100.0%");
  await expect(viewer.alert).toBeHidden();
});

test("formulas, columns and the baseline outlive a run's name and its removal", async ({
  page,
  viewer,
}) => {
  await viewer.opens(() =>
    viewer.drop(...["a", "b", "c"].map((name, run) => folder(name, rankFiles([1, 2 + run])))),
  );
  await define(page, viewer, "gap", "{c: samples} - {b: samples}");
  await viewer.press("Escape");
  await page.getByLabel("Baseline").selectOption("b");
  await expect(cells(viewer, "work").filter({ hasText: "+1 25.0%" })).not.toHaveCount(0);
  const before = await cells(viewer, "work").allTextContents();
  await viewer.press("Shift+I");
  await type(page.getByLabel("Name of c"), "tuned");
  await type(page.getByLabel("Name of b"), "c");
  await expect(runNames(page)).toHaveText(["a", "c", "tuned"]);
  await expect(cells(viewer, "work")).toHaveText(before);
  await expect
    .poll(() => viewer.addressed().settings.formulas[0].formula)
    .toBe("{tuned: samples} - {c: samples}");
  await page.getByRole("button", { name: "Remove" }).nth(1).click();
  await expect(page.getByLabel("Baseline").locator("option:checked")).toHaveText("a");
});

test("an unticked file stays so when it is renamed, and the last can't be unticked", async ({
  page,
  viewer,
}) => {
  await viewer.open(...[1, 2, 4].map((cost, file) => scratch("abc"[file], `main ${cost}\n`)));
  await viewer.press("r");
  const tick = (name) => page.getByRole("checkbox", { name, exact: true });
  await tick("c").uncheck();
  await viewer.press("Shift+I");
  await type(page.getByLabel("Name of c"), "odd");
  await viewer.press("Escape");
  await expect(tick("odd")).not.toBeChecked();
  await expect(cells(viewer, "main").first()).toHaveText("3 100.0%");

  await tick("b").uncheck();
  await expect(page.locator(".plot")).toBeHidden();
  await tick("a").click();
  await expect(viewer.alert).toContainText("At least one rank or thread must count");
  await expect(tick("a")).toBeChecked();
  await viewer.press("r");
  await expect(page.getByRole("note")).toHaveText("All costs are of only 1 of 3 ranks.");
  await expect(viewer.details).toContainText("Total of 1 of 3 ranks");
  await viewer.button("Count all ranks").click();
  await expect(cells(viewer, "main").first()).toHaveText("7 100.0%");
  await expect(viewer.details).toContainText("Whole profile");
  await expect(page.getByRole("note")).toBeHidden();
  await viewer.press("r");
  await expect(page.locator(".plot")).toBeVisible();
  await viewer.button("Compare").click();
  await expect(page.locator(".plot")).toBeHidden();
});

test("the loss is over the chosen ranks, and against the baseline", async ({ page, viewer }) => {
  await viewer.open(corpus("scaling/lulesh-weak"));
  await page.getByLabel("Scaling").selectOption("weak");
  const loss = cells(viewer, "<total>").nth(2);
  await expect(loss).toHaveText("+46.60%");
  await page.getByLabel("Baseline").selectOption({ index: 1 });
  await expect(loss).toHaveText("+14.78%");
  await page.getByLabel("Baseline").selectOption({ index: 0 });
  await type(page.getByLabel("Choose ranks"), "0");
  await expect(page.getByRole("note")).toContainText("4 of 100 ranks");
  await expect(loss).toHaveText(/^\+46\.[56]\d%/);
  await expect(page.locator(".curve text")).toHaveText(["1", "8", "27", "64"]);
});

test("findings count the chosen ranks, and follow the run that leads", async ({ page, viewer }) => {
  await viewer.open(corpus("hpctoolkit/v4-lulesh-mpi"));
  await viewer.press("r");
  await type(page.getByLabel("Choose ranks"), "rank 0-3");
  await expect(page.getByRole("note")).toContainText("4 of 27 ranks (20 of 135 threads)");
  await expect(await viewer.showFinding("waits for")).toContainText("of 12 threads");
  await expect(viewer.findings.filter({ hasText: /\b(?!4 )\d+ ranks/ })).toHaveCount(0);

  const shares = Object.entries({ a: 600, b: 700, c: 800 });
  await viewer.opens(() =>
    viewer.drop(
      ...shares.map(([name, cost]) => folder(name, { p: `x ${cost}\ny ${1000 - cost}\n` })),
    ),
  );
  const hot = viewer.findings.filter({ hasText: "Hot spot" });
  await expect(hot).toContainText("80.0%");
  await page.getByLabel("Metric", { exact: true }).selectOption("b: samples");
  await expect(hot).toContainText("70.0%");
});

test("going back from one rank to all keeps the columns and the sort", async ({ page, viewer }) => {
  await viewer.open(folder("run", rankFiles([1, 2, 6])));
  await viewer.press("r", "c");
  await page.getByLabel("What the columns measure").selectOption("Imbalance: max / mean");
  await page.getByRole("checkbox", { name: "samples inclusive" }).check();
  await viewer.press("Escape");
  const heading = page.getByRole("columnheader", { name: "max / mean" });
  await heading.click();
  await page.locator(".plot").click({ position: { x: 280, y: 60 } });
  await expect(page.getByText("rank 2 against the mean of the others")).toBeVisible();
  await expect(cells(viewer, "work").nth(2)).toContainText("+4.50");
  await viewer.button("Back to all ranks").click();
  await expect(heading).toHaveAttribute("aria-sort", "descending");
  await expect(cells(viewer, "work").nth(2)).toHaveText("2.00×");
});

test("a link whose ranks can't be chosen still shows all of its inputs", async ({
  page,
  viewer,
}) => {
  const { address, stop } = await startOpen([folder("run", rankFiles([1, 2, 4]))]);
  const columns = [{ key: { metric: "samples", side: "inclusive" } }];
  const state = JSON.stringify({ setup: { sources: "rank 99" }, settings: { columns } });
  await viewer.opens(() =>
    page.goto(`${address}&state=2.${deflateSync(state).toString("base64url")}`),
  );
  await expect(viewer.alert).toContainText("No rank or thread fits");
  await expect(cells(viewer, "<total>")).toHaveText(["7 100.0%"]);
  stop();
});

test("the files of a run keep their common clock in the trace", async ({
  page,
  visitor: viewer,
}) => {
  const rank = (id, start) => perfScript([[`app ${id + 1}`, `work${id}`, 100]], { start });
  const traceTime = async (name, starts) => {
    const files = Object.fromEntries(
      starts.map((start, id) => [`rank${id}.perf`, rank(id, start)]),
    );
    const { address, stop } = await startOpen([folder(name, files)]);
    const columns = [{ key: { metric: "trace time (sec)", side: "inclusive" } }];
    const state = {
      setup: { excerpt: { from: 0, to: 0.75 } },
      settings: { columns, pane: "trace" },
    };
    const packed = deflateSync(JSON.stringify(state)).toString("base64url");
    await page.goto(`${address}&state=2.${packed}`);
    await expect(
      page.getByText(name === "shared" ? "on one clock" : "no clock in common"),
    ).toBeVisible();
    stop();
    return cells(viewer, "<total>");
  };
  // The second rank starts half a second later, so a quarter of a second of it is in the range.
  await expect(await traceTime("shared", [100, 100.5])).toHaveText(["1.00 s 100.0%"]);
  await expect(await traceTime("apart", [100, 9000])).toHaveText(["1.50 s 100.0%"]);
});

test("loading formulas asks before it replaces one", async ({ page, viewer }) => {
  await viewer.open(scratch("p", "main 10\n"));
  const load = async (formula, answer) => {
    await define(page, viewer, "f", formula);
    if (answer) await page.getByRole("alertdialog").getByRole("button", { name: answer }).click();
    await expect(page.getByText(/formulas? loaded/)).toBeVisible();
    await viewer.press("Escape");
  };
  await load("2 * samples");
  await load("3 * samples", "Keep mine");
  await expect(cells(viewer, "main").first()).toContainText("20");
  await load("3 * samples", "Replace mine");
  await expect(cells(viewer, "main").first()).toContainText("30");
});

test("names, counts and ticks outlast a new grouping", async ({ page, viewer }) => {
  const runs = Object.entries({ a: [1, 2], b: [10, 20] });
  runs.map(([name, costs]) => folder(`study/${name}`, rankFiles(costs)));
  await viewer.open(scratch("study"));
  await viewer.press("r");
  await page.getByRole("checkbox", { name: "rank 1" }).uncheck();
  await expect(cells(viewer, "work").first()).toHaveText("1 100.0%");
  await viewer.button("Pool").click();
  await expect(cells(viewer, "work").first()).toHaveText("11 100.0%");
  await viewer.button("Compare").click();
  await expect(cells(viewer, "work").first()).toHaveText("1 100.0%");

  await viewer.press("Shift+I");
  await type(page.getByLabel("Name of a"), "mine");
  await expect(runNames(page)).toHaveText(["mine", "b"]);
  await type(page.getByLabel("Labels from paths"), "{case}/rank{rank}.folded");
  await expect(page.getByRole("table", { name: "Runs" })).toContainText("case");
  await expect(runNames(page)).toHaveText(["mine", "b"]);
  await page.getByLabel("Files of mine").click();
  await page.getByLabel("Run of rank1.folded").selectOption("b");
  await expect(page.getByLabel("Files of b")).toHaveAttribute("title", "3 inputs");
  await expect(runNames(page)).toHaveText(["mine", "b"]);
});
