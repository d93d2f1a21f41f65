// The search, the table and the pictures agree with each other, and with what a link keeps.

import { readFileSync } from "node:fs";
import { corpus, fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

const LULESH = () => corpus("hpctoolkit/v4-lulesh-mpi");
const search = (page) => page.getByRole("searchbox", { name: "Search" });
const count = (page) => page.locator(".match-count");

async function transformMatches(page, label) {
  await page.getByTitle("Transform the matches").click();
  await page.getByRole("menuitem", { name: label }).click();
}

test("an inverted graph says how it differs from the table, and can be made to agree", async ({
  page,
  viewer,
}) => {
  await viewer.open(scratch("run.folded", "main;a;leaf 30\nmain;b;leaf 50\nmain;b;other 20\n"));
  await viewer.row("a").click();
  await viewer.press("z");
  const notes = page.locator(".differences p");
  await expect(notes).toHaveCount(0);
  await viewer.command("invert", "Invert");
  await expect(notes.first()).toContainText("The table is zoomed to a, and the graph shows all.");
  await viewer.button("Focus both on that function").click();
  await expect(viewer.row("<total>")).toContainText("30");
  await expect(notes).toHaveCount(0);

  await viewer.command("Remove the step");
  await expect(viewer.row("<total>")).toContainText("100");
  await viewer.flame.click(await viewer.box(1, 0.3));
  await expect(notes).toHaveText(
    /exclusive cost of 80 in 2 contexts\. The row has 50 in one context/,
  );
  await viewer.tab("Bottom-up").click();
  await expect(notes).toHaveCount(0);
});

test("search finds a name in each spelling that the page uses", async ({ page, viewer }) => {
  await viewer.open(LULESH());
  await viewer.tab("Bottom-up").click();
  for (const text of [
    "EvalEOSForElems(…) [clone ._omp_fn.17]",
    "EvalEOSForElems(...) [clone ._omp_fn.17]",
    "EvalEOSForElems._omp_fn.17",
    "EvalEOSForElems(…) _omp_fn.17",
  ]) {
    await search(page).fill("");
    await expect(count(page)).toHaveText("");
    await search(page).fill(text);
    await expect(count(page), text).toContainText(/^1 match · /);
  }
  await transformMatches(page, "Focus");
  await expect(viewer.row("<total>")).not.toContainText("638 s");
  await expect(count(page)).toContainText("(100.0%)");

  await viewer.open(fixture("solver.xml"));
  for (const [text, found] of [
    ["[I] dot", "dot"],
    ["main.c:20", "solve"],
  ]) {
    await search(page).fill(text);
    await expect(page.locator(".matched .label")).toHaveText([found]);
  }

  await viewer.open(corpus("hpctoolkit/v4-gpu-pcsampling"));
  await viewer.tab("Bottom-up").click();
  await search(page).fill("top1(double volatile*");
  await expect(page.locator(".matched .label")).toHaveText(["top1(double volatile*, int)"]);
});

test("the flat view's files and modules are found, and transformed", async ({ page, viewer }) => {
  await viewer.open(LULESH());
  await viewer.tab("Flat").click();
  await search(page).fill("lulesh-comm.cc");
  await expect(count(page)).toContainText(/^1 match · /);
  const [, cost] = /· (.*) \(/.exec(await count(page).textContent());
  await viewer.press("Enter");
  await expect(viewer.selected).toHaveText("lulesh-comm.cc");
  await expect(viewer.row("lulesh-comm.cc")).toContainClass("matched");
  await expect(viewer.row("lulesh-comm.cc")).toContainText(cost);
  await viewer.tab("Call graph").click();
  await page.getByRole("combobox").filter({ hasText: "30 functions" }).selectOption({ index: 3 });
  await expect(page.locator(".graph .matched").first()).toContainText("Comm");
  await transformMatches(page, "Focus");
  await expect(viewer.row("<total>")).toContainText(cost);
});

test("a filter by a place keeps what the search has matched, which the graph marks", async ({
  page,
  viewer,
}) => {
  await viewer.open(LULESH());
  await search(page).fill("lulesh.cc:2745");
  await expect(count(page)).toContainText("632 s");
  const svg = async () => {
    await viewer.button("Export").click();
    const saved = await viewer.download(page.getByRole("menuitem", { name: "Flame graph (SVG)" }));
    return readFileSync(await saved.path(), "utf8");
  };
  const marked = (await svg()).matchAll(/<title>([^:<]*):[^<]*<\/title><rect [^>]*fill="#ffd452"/g);
  expect([...marked].map(([, name]) => name)).toEqual(["main"]);
  await transformMatches(page, "Keep only paths");
  await expect(page.getByText('Filter by ~"lulesh.cc:2745"')).toBeVisible();
  await expect(viewer.row("<total>")).toContainText("632 s");
});

test("a faulty pattern matches nothing, and a slip is marked where it is", async ({
  page,
  viewer,
}) => {
  await viewer.open(fixture("solver.xml"));
  await search(page).pressSequentially("main > [");
  await expect(page.locator(".pattern-fault")).toContainText("Column 8");
  await expect(count(page)).toHaveText("");
  await expect(page.getByTitle("Transform the matches")).toHaveCount(0);
  await expect(page.locator(".matched")).toHaveCount(0);

  for (const [typed, column, meant] of [
    ["lop [inclusive > 5%]", 1, "loop [inclusive > 5%]"],
    ["main >> fuction /solve/", 9, "main >> function /solve/"],
    ["functon solve", 1, "function solve"],
    ["loop [inclusiv > 5%]", 7, "loop [inclusive > 5%]"],
    ["* [calers = 1]", 4, "* [callers = 1]"],
    ["* [fle = main.c]", 4, "* [file = main.c]"],
    ["* [inclusive => 5%]", 14, "* [inclusive >= 5%]"],
  ]) {
    await search(page).fill(typed);
    await expect(page.locator(".pattern-fault"), typed).toContainText(`Column ${column}:`);
    await page.locator(".pattern-fault button").click();
    await expect(search(page)).toHaveValue(meant);
    await expect(count(page)).toContainText(/^[1-9]/);
  }
});

test("the help's pattern finds PMPI functions too", async ({ page, viewer }) => {
  await viewer.open(scratch("run.folded", "main;PMPI_Wait 3\nmain;MPI_Send 2\nmain;work 5\n"));
  const [pattern] = /main >> \S*MPI_\*/.exec(await search(page).getAttribute("title"));
  await search(page).fill(pattern);
  await expect(count(page)).toHaveText("2 matches · 5 (50.0%)");
});

test("pruning goes on in a profile of a range, and back in the measured one", async ({
  page,
  viewer,
}) => {
  await viewer.open(LULESH());
  await viewer.tab("Trace").click();
  for (const isInRangeFirst of [false, true]) {
    await viewer.command("Prune below 5%");
    await expect(page.getByText("Prune below 5%")).toBeVisible();
    await viewer
      .button(isInRangeFirst ? "Back to the measured profile" : "Profile this range")
      .click();
    const metric = isInRangeFirst ? "CPUTIME" : "trace time";
    await expect(page.getByText(`Prune below 5%, here by ${metric} (sec)`)).toBeVisible();
    await expect(page.locator(".summary")).toContainText(/· \d\d contexts/);
    await viewer.command("Remove the step");
    await expect(page.locator(".summary")).toContainText("5,103 contexts");
  }
});

test("CPUs that were not sampled are said to be so", async ({ page, viewer }) => {
  await viewer.open(corpus("hpctoolkit/v4-gpu-mpi-derived"));
  await viewer.tab("Trace").click();
  await viewer.button("While GPUs idle").click();
  await expect(page.getByRole("note")).toContainText("the CPUs were not sampled");
  await expect(viewer.labels).toHaveText(["<total>"]);
});

test("a new metric's columns come into view", async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1024, height: 768 });
  await viewer.open(corpus("hpctoolkit/v4-gpu-mpi-derived"));
  const chooser = page.getByLabel("Metric", { exact: true });
  const last = await chooser.locator("option").last().textContent();
  await chooser.selectOption(last);
  for (const side of ["inclusive", "exclusive"]) {
    await expect(page.getByTitle(`Sort by ${last} ${side}`)).toBeInViewport({ ratio: 0.99 });
  }
});

test("rows of zeros are hidden, unless they are selected or asked for", async ({
  page,
  viewer,
}) => {
  await viewer.open(scratch("run.folded", "main;busy 5\nmain;unused;deep 0\nmain;up;down 2\n"));
  await viewer.command("Expand: All levels");
  const withValues = ["<total>", "main", "busy", "up", "down"];
  await expect(viewer.labels).toHaveText(withValues);
  await search(page).fill("deep");
  await viewer.press("Enter");
  await expect(viewer.labels).toHaveText([...withValues, "unused", "deep"]);
  await viewer.row("busy").click();
  await expect(viewer.labels).toHaveText(withValues);
  await viewer.tab("Bottom-up").click();
  await expect(viewer.rows).toHaveCount(5);
  await viewer.button("Show rows of zeros").click();
  await expect(viewer.rows).toHaveCount(7);
  await viewer.button("Hide rows of zeros").click();
  await viewer.press("c");
  await page.getByRole("checkbox", { name: "samples inclusive" }).click();
  await expect(viewer.labels).toHaveText(["<total>", "busy", "down"]);
});

test("a link keeps the plot's kind, and that the findings are hidden", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const origin = await hosts.faulty(fixture(""), () => false);
  await viewer.opens(() => page.goto(link(site, `${origin}synthetic-v4/`)));
  await viewer.press("r", "w");
  await viewer.button("Histogram").click();
  await expect.poll(() => viewer.addressed()?.settings.plot_kind).toBe("histogram");
  await page.reload();
  await expect(viewer.button("Histogram")).toHaveAttribute("aria-pressed", "true");
  await expect(viewer.button("Findings")).toHaveAttribute("aria-pressed", "false");
});
