import { fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

test.beforeEach(({ viewer }) => viewer.open(fixture("solver.xml")));

test("cells are readable, with the exact value at hand", async ({ viewer }) => {
  const cells = viewer.row("main").getByRole("gridcell");
  await expect(cells).toHaveText([
    /main/,
    "98.0 s 98.0%",
    "1.00 s 1.0%",
    "3.10 GB 100.0%",
    "3.10 GB 100.0%",
  ]);
  await expect(cells.nth(3)).toHaveAttribute("title", "3100000000 B");
  await expect(viewer.row("dot")).toContainText("26inlined");
});

test("bottom-up opens lazily, by call site, and sorts by any column", async ({ page, viewer }) => {
  await viewer.tab("Bottom-up").click();
  await page.getByRole("columnheader", { name: "CPUTIME (sec) Exclusive" }).click();
  await expect(viewer.labels).toHaveText([
    "<total>",
    "solve",
    "MPI_Wait",
    "dot",
    /partial/,
    "main",
  ]);
  await viewer.row("MPI_Wait").locator(".twisty").click();
  await expect(viewer.rows.nth(3)).toHaveText(/solve28.*16\.0 s/);
  await expect(viewer.rows.nth(4)).toHaveText(/solve31.*12\.0 s/);
  await page.getByRole("columnheader").first().click();
  await expect(viewer.labels.nth(2)).toHaveText("dot");
  await page.getByRole("columnheader").first().click();
  await expect(page.getByRole("columnheader").first()).toHaveAttribute("aria-sort", "descending");
  await expect(viewer.labels.nth(1)).toHaveText("solve");
});

test("the flat view flattens and unflattens", async ({ viewer }) => {
  await viewer.tab("Flat").click();
  await expect(viewer.labels).toHaveText(["<total>", "solver", "libmpi.so", "<unknown module>"]);
  await viewer.button("Flatten").click();
  await expect(viewer.labels).toHaveText([
    "<total>",
    "main.c",
    "wait.c",
    "dot.h",
    "<unknown file>",
  ]);
  await viewer.button("Unflatten").click();
  await expect(viewer.labels.nth(1)).toHaveText("solver");
});

test("columns can be chosen and resized", async ({ page, viewer }) => {
  await viewer.button("Columns").click();
  await page.getByRole("checkbox", { name: "GXCOPY:H2D (B) exclusive" }).uncheck();
  await viewer.press("Escape");
  await expect(page.getByRole("columnheader")).toHaveCount(4);

  const heading = page.getByRole("columnheader").nth(1);
  const { x, y, width } = await heading.boundingBox();
  await page.mouse.move(x + width - 2, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + width + 48, y + 10);
  await page.mouse.up();
  const widthNow = async () => (await heading.boundingBox()).width;
  await expect.poll(widthNow).toBe(width + 50);
  await expect(heading).toHaveAttribute("aria-sort", "descending");
});

test("expand to a depth, hot path, zoom and breadcrumbs", async ({ page, viewer }) => {
  await viewer.button("Expand").click();
  await page.getByRole("menuitem", { name: "2 levels" }).click();
  await expect(viewer.labels).toHaveText(["<total>", /program/, "main", /partial/, /unknown/]);
  await viewer.button("Hot path").click();
  await expect(viewer.selected).toHaveText("main.c:25");

  await viewer.row("loop at main.c:24").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Zoom to the row" }).click();
  await expect(viewer.labels).toHaveText(["loop at main.c:24", "main.c:25", "dot"]);
  await page.getByRole("navigation").getByRole("button", { name: "solve" }).click();
  await expect(viewer.labels.first()).toHaveText("solve");
});

test("search counts matches and their cost, and steps through them", async ({ page, viewer }) => {
  await viewer.press("/");
  await page.keyboard.type("wait");
  await expect(page.getByText("2 matches · 28.0 s (28.0%)")).toBeVisible();
  await viewer.press("Enter", "Enter");
  await expect(page.getByText("2 of 2 matches")).toBeVisible();
  await expect(viewer.details).toContainText("main.c:31");
});

test("the keyboard moves, opens and copies", async ({ page, viewer }) => {
  await viewer.press("ArrowDown", "ArrowDown", "ArrowLeft");
  await expect(viewer.row("main")).toHaveAttribute("aria-expanded", "false");
  await viewer.press("ArrowRight", "ArrowRight", "p");
  await expect.poll(viewer.clipboard).toBe("<program root>\nmain\nsolve  (call at main.c:8)\n");
  await viewer.press("Control+c");
  await expect.poll(viewer.clipboard).toMatch(/^name\tCPUTIME.*\nsolve\t97\t61\t0\t0\n$/);
  await viewer.press("End");
  await expect(viewer.selected).toHaveText("<partial call paths>");
  await viewer.press("?");
  await expect(page.getByRole("dialog")).toContainText("Follow the hot path");
  await viewer.press("Escape", "Home");
  await expect(viewer.selected).toHaveText("<total>");
});

test("light and dark follow the system until one is chosen", async ({ page, viewer }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await viewer.press("t");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
});

test("a long name loses its templates and arguments first", async ({ viewer }) => {
  const types = Array(20).fill("std::vector<double, std::allocator<double> >").join(", ");
  const names = [`app::Solver<${types}>::step(${types})`, `app::operator<<(${types})`];
  await viewer.open(scratch("names.txt", `${names[0]} 3\n${names[1]} 2\n`));
  await expect(viewer.labels).toHaveText([
    "<total>",
    "app::Solver<…>::step(…)",
    "app::operator<<(…)",
  ]);
});

test("a million rows are drawn only where they are seen, to the very last", async ({
  page,
  viewer,
}) => {
  const lines = Array.from(
    { length: 1_000_000 },
    (_, i) => `g${i % 1000};f${Math.floor(i / 1000)} ${i + 1}`,
  );
  await viewer.open(scratch("wide.txt", lines.join("\n")));
  await viewer.press("*");
  const grid = page.getByRole("treegrid");
  await expect(grid).toHaveAttribute("aria-rowcount", "1001002");
  await grid.evaluate((table) => table.scrollTo({ top: table.scrollHeight }));
  await expect(viewer.rows.last()).toHaveAttribute("aria-rowindex", "1001002");
  await expect(viewer.rows.last()).toBeInViewport({ ratio: 0.9 });
  await expect(viewer.rows.last()).toHaveText(/^f01 /);
  expect(await viewer.rows.count()).toBeLessThan(60);
});

test("an action brings the table's lines along, and a zoom the flame graph", async ({
  page,
  viewer,
}) => {
  await viewer.open(scratch("run.folded", "main;solve;kernel 3\nmain;save 1\n"));
  await expect(viewer.findings.first()).toBeVisible();
  // From here on, the worker answers no separate question of these two panes.
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (call, ...rest) {
      if (!["lines", "picture"].includes(call.method)) post.call(this, call, ...rest);
    };
  });
  await viewer.row("solve").locator(".twisty").click();
  await expect(viewer.labels).toHaveText(["<total>", "main", "solve", "save"]);
  await viewer.flame.dblclick(await viewer.box(2, 0.3));
  await viewer.flame.hover(await viewer.box(2, 0.95));
  await expect(page.getByRole("tooltip")).toContainText("solve");
});
