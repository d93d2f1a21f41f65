import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { callscope, fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch, viewerOf } from "../support/page";

const cells = (viewer, name) => viewer.row(name).locator(".cell");
const matches = (page) => page.getByRole("complementary", { name: "Matches" });
const steps = (page) => page.getByRole("list", { name: "Transforms" }).getByRole("listitem");

async function fromMenu(page, viewer, row, name) {
  await viewer.row(row).click({ button: "right" });
  await expect(viewer.selected).toHaveText(row);
  await page.getByRole("menuitem", { name }).click();
}

async function exported(page, name) {
  await page.getByRole("button", { name: "Export" }).click();
  const download = await viewerOf(page).download(page.getByRole("menuitem", { name }));
  return await download.path();
}

test("a pattern marks and lists its matches, and says why a row is none", async ({
  page,
  viewer,
}) => {
  await viewer.open(fixture("solver.xml"));
  const search = page.getByRole("searchbox", { name: "Search" });
  await search.fill("* @f > MPI_* [inclusive > 13%]");
  await expect(page.locator(".match-count")).toHaveText("1 match · 16.0 s (16.0%)");
  await expect(matches(page).getByRole("button")).toHaveText([/MPI_Wait.*16\.0 s.*@f = solve/]);
  await expect(page.locator(".row.matched .call-line")).toHaveText(["28"]);
  await viewer.rows.filter({ hasText: "MPI_Wait" }).last().click();
  await expect(matches(page)).toContainText("inclusive > 13% doesn't hold; it is 12% at MPI_Wait.");
  await matches(page).getByRole("button").click();
  await expect(viewer.details).toContainText("inclusive 16 sec");

  await search.fill("* @f > > MPI_*");
  await expect(page.getByRole("status")).toContainText("Column 8");
  await expect(page.locator(".row.matched")).toHaveCount(0);

  for (const [pattern, reason] of [
    ["main > MPI_Wait", "Step 1, main: wrong name; it is solve."],

    ["inlined *", "wrong kind; MPI_Wait is a function."],
    ["MPI_Wait (> dot)", "no such child; MPI_Wait has none."],
    ["MPI_Wait [callers < 1]", "MPI_Wait has 1 caller."],
    ["* @x >> * @x", "the capture @x would be both solve and MPI_Wait."],
  ]) {
    await search.fill(pattern);
    await expect(matches(page)).toContainText(reason);
  }
  await expect(matches(page).locator(".reason").first()).toHaveText(/^5 × The shape fits/);
});

test("text that is in a name stays a search", async ({ page, viewer }) => {
  await viewer.open(scratch("a", "main;operator* 1\nmain;operator+ 1\nmain;f<g<int> > 1\n"));
  for (const text of ["operator*", "<int> >"]) {
    await page.getByRole("searchbox", { name: "Search" }).fill(text);
    await expect(page.locator(".row.matched")).toHaveText([new RegExp(text.replace("*", "\\*"))]);
    await expect(matches(page)).toHaveCount(0);
  }
  await viewer.button("Transform the matches").click();
  await page.getByRole("menuitem", { name: "Drop" }).click();
  await expect(viewer.labels).toHaveText(["<total>", "main", "operator*", "operator+"]);
});

test("transforms stack up, hold in every view and in a link, and come off one by one", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const host = await hosts.faulty(fixture(""), () => false);
  await viewer.opens(() => page.goto(link(site, `${host}solver.xml`)));
  await fromMenu(page, viewer, "MPI_Wait", "Drop");
  await expect(steps(page)).toHaveText([
    /Drop "MPI_Wait".*-28\.0 s \(-28\.0%\), from 100 s to 72\.0 s/,
  ]);
  await viewer.row("dot").click();
  await viewer.press("x");
  await page.getByRole("menuitem", { name: "Fold all inlined" }).click();
  await expect(viewer.row("dot.h:3")).toBeVisible();
  await viewer.press("2");
  await expect(viewer.labels).toHaveText(["<total>", "main", "solve", "<partial call paths>"]);
  await expect(cells(viewer, "solve").nth(1)).toHaveText("69.0 s 95.8%");

  await viewer.button("Copy link").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  await page.reload();
  await expect(steps(page)).toHaveCount(2);
  await steps(page).first().getByRole("button").click();
  await expect(cells(viewer, "solve").first()).toHaveText("97.0 s 97.0%");
  await expect(viewer.row("dot")).toHaveCount(0);
  await viewer.button("Undo").click();
  await expect(steps(page)).toHaveCount(2);
});

test("a step tells what it did to each run", async ({ page, viewer }) => {
  await viewer.open(scratch("a", "main;f 30\nmain;g 10\n"), scratch("b", "main;f 50\nmain;g 20\n"));
  await viewer.button("Compare").click();
  await expect(cells(viewer, "g")).toContainText(["10", "20"]);
  await fromMenu(page, viewer, "f", "Focus");
  await expect(steps(page)).toContainText(/b: samples .* from 70 to 50/);
  await expect(steps(page)).toHaveAttribute("title", /\na: samples .* from 40 to 30$/);
});

test("a step from a row means that function alone, and the selection follows", async ({
  page,
  viewer,
}) => {
  await viewer.open(scratch("a", 'main;f*";deep;leaf 5\nmain;fx" 1\nmain;f*"(int) 1\n'));
  await viewer.row("leaf").click();
  await page.getByRole("searchbox", { name: "Search" }).fill("deep");
  await viewer.button("Transform the matches").click();
  await page.getByRole("menuitem", { name: "Hide: its" }).click();
  await expect(viewer.row("deep")).toHaveCount(0);
  await expect(viewer.selected).toHaveText("leaf");
  await fromMenu(page, viewer, 'f*"', "Focus");
  await expect(viewer.labels).toHaveText(["<total>", 'f*"', "leaf"]);
});

test("pruning heeds every inclusive column, and a module collapses", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await viewer.press("x");
  await page.getByLabel("Prune below").fill("20");
  await viewer.button("Prune").click();
  await expect(viewer.row("dot")).toHaveCount(0);
  await expect(viewer.row("main.c:6")).toBeVisible();
  await expect(viewer.row("solve")).toContainText("partial");
  await fromMenu(page, viewer, "solve", "Collapse its module");
  await expect(cells(viewer, "main").nth(1)).toHaveText("98.0 s 98.0%");
});

test("the call graph is linked to the selection, and names stay text in it", async ({
  page,
  viewer,
  browser,
}) => {
  const odd = '"]; <img src=x> \\N &amp';
  await viewer.open(scratch("a", `main;f;g;f;${odd.replace(";", "")} 6\nmain;h 3\nother;h 1\n`));
  await viewer.tab("Call graph").click();
  const boxes = (page) => page.locator(".node text:first-of-type");
  await expect(boxes(page)).toHaveCount(6);
  await expect(boxes(page).filter({ hasText: "img" })).toHaveText(odd.replace(";", ""));
  await expect(page.locator(".cluster text")).toHaveText("cycle 1");
  await page.locator(".node").getByText("h", { exact: true }).click();
  await expect(viewer.selected).toHaveText("h");
  await expect(page.getByRole("region", { name: "Callers" }).getByRole("button")).toHaveText([
    /main3/,
    /other1/,
  ]);
  await viewer.button("Around the selection").click();
  await expect(boxes(page)).toHaveCount(3);
  await viewer.row("g").click();
  await expect(page.locator(".node.selected")).toHaveAccessibleName(/^g\s/);

  const download = await viewer.download(viewer.button("Save as one HTML file"));
  await download.saveAs(scratch("copy.html"));
  const offline = await (await browser.newContext({ offline: true })).newPage();
  await offline.goto(pathToFileURL(scratch("copy.html")).href);
  await expect(boxes(offline)).toHaveCount(4);
  await offline.context().close();
});

test("the inlining view and the information count nodes", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await viewer.row("solve").click();
  await viewer.tab("Inlining").click();
  await expect(viewer.row("solve").locator(".node-counts span")).toHaveText(["7", "9"]);
  await viewer.tab("Info").click();
  await expect(page.getByRole("row", { name: "Function 4 3" })).toBeVisible();
  await expect(page.getByRole("row", { name: "rank, thread 2" })).toBeVisible();
});

test("the page exports what it shows", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await fromMenu(page, viewer, "dot", "Drop");
  await fromMenu(page, viewer, "solve", "Zoom to");
  await viewer.press("c");
  await page.getByLabel("What the columns measure").selectOption("Maximum");
  await page.getByLabel("CPUTIME (sec) inclusive").check();
  await viewer.press("Escape");
  const text = async (name) => readFileSync(await exported(page, name), "utf8");
  expect(await text("Folded")).toBe("solve 61\nsolve;MPI_Wait 28\n");
  expect((await text("Table (CSV)")).split("\n").slice(0, 2)).toEqual([
    expect.stringContaining(
      ",CPUTIME (sec) inclusive,CPUTIME (sec) exclusive,CPUTIME (sec) inclusive max,",
    ),
    "0,function,solve,./src/main.c,20,8,/opt/solver,89,61,48,0,0",
  ]);
  expect(await text("Flame graph")).toContain(">MPI_Wait</text>");
  expect(await text("Call graph")).toMatch(/label="solve\\n89\.0 s/);
  expect(callscope("report", await exported(page, "experiment.xml")).stdout).toMatch(
    /89\.0 s +100\.0%.*solve/,
  );
  await expect(viewer.row("solve")).toBeVisible();
});
