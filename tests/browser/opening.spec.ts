import { cpSync, readFileSync, rmSync } from "node:fs";
import { corpus, fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

test("the first screen explains itself and opens the example", async ({ page, viewer }) => {
  await expect(page.getByRole("main")).toContainText("nothing is uploaded");
  await expect(page.getByRole("main")).toContainText("synthetic");
  await viewer.opens(() => viewer.button("Open the example").click());
  await expect(viewer.row("main")).toContainText("100.0%");
});

test("the first screen opens a real recording, and says how it was made", async ({
  page,
  viewer,
}) => {
  await expect(page.getByRole("main")).toContainText("perf record");
  await viewer.opens(() => viewer.button("Open a real recording").click());
  await expect(viewer.row("work")).toContainText("100.0%");
});

test("the folder above a database can be dropped", async ({ page, viewer }) => {
  cpSync(fixture("synthetic-v4"), scratch("job/database"), { recursive: true });
  // More than one batch of directory entries comes before the database.
  for (let i = 0; i < 150; i++) scratch(`job/${i}.log`, "step;time 12\n");
  await viewer.opens(() => viewer.drop(scratch("job")));
  await expect(viewer.row("<total>")).toContainText("8.25 s");
  await expect(page.getByRole("banner")).toContainText("4 ranks");
});

test("a database's files can be dropped one by one", async ({ viewer }) => {
  const files = ["profile.db", "meta.db", "cct.db"].map((name) => fixture(`synthetic-v4/${name}`));
  await viewer.opens(() => viewer.drop(...files));
  await expect(viewer.row("<total>")).toContainText("8.25 s");
});

test("a real database shows its numbers", async ({ viewer }) => {
  await viewer.open(corpus("hpctoolkit/v4-lulesh-mpi"));
  await expect(viewer.row("<total>")).toContainText("638 s");
  await expect(viewer.row("main thread")).toContainText("635 s");
});

test("a bad file is named, and what was open stays open", async ({ viewer }) => {
  await viewer.open(fixture("solver.xml"));
  const xml = readFileSync(fixture("solver.xml"), "utf8");
  cpSync(fixture("synthetic-v4"), scratch("database"), { recursive: true });
  rmSync(scratch("database/profile.db"));
  for (const [path, message] of [
    [scratch("cut.xml", xml.slice(0, 1500)), /cut\.xml, line \d+: the file is cut short/],
    [scratch("empty", ""), /empty: the file is empty/],
    [scratch("new.xml", xml.replace('"2.2"', '"9.0"')), /new\.xml, line 6: this is version 9\.0/],
    [scratch("photo.png", "\0PNG"), /photo\.png: this is not a profile/],
    [scratch("database"), /profile\.db is missing/],
  ]) {
    await viewer.pick(path);
    await expect(viewer.alert).toHaveText(message);
  }
  await viewer.tab("Bottom-up").click();
  await expect(viewer.row("MPI_Wait")).toContainText("28.0 s");
});

test("a long load shows progress, leaves the page alive, and can be cancelled", async ({
  page,
  viewer,
}) => {
  await viewer.open(fixture("solver.folded"));
  await page.evaluate(() => {
    // 20 GB that take no room: one Blob, many times over.
    const block = new Blob(["a;b 1\n".repeat(2_000_000)]);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(Array(1700).fill(block), "endless.folded"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await expect(page.getByText(/[1-9]\d* of 20400 MB/)).toBeVisible();
  await viewer.tab("Bottom-up").click();
  await expect(viewer.row("kernel")).toContainText("60.0%");
  await viewer.button("Cancel").click();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect(viewer.alert).toBeHidden();
  await expect.poll(() => page.workers().length).toBe(1);
});

test("a profile without values shows its tree", async ({ page, viewer }) => {
  const xml = readFileSync(fixture("solver.xml"), "utf8");
  await viewer.open(scratch("idle.xml", xml.replace(/<M [^>]*>/g, "")));
  await expect(viewer.row("<program root>")).toBeVisible();
  await expect(page.getByText("There is no cost to draw")).toBeVisible();
});

test("skipped lines are told", async ({ page, viewer }) => {
  await viewer.open(scratch("run.txt", "a;b 1\na;c 2\na;cut"));
  await expect(page.getByRole("status")).toContainText("line 3 was skipped");
});

test("names stay text", async ({ page, viewer }) => {
  const name = "<img src=x onerror=alert(1)>";
  await viewer.open(scratch("<b>.txt", `main;${name} 1\n`));
  await viewer.flame.hover(await viewer.box(2, 0.5));
  await expect(page.getByRole("tooltip")).toContainText(name);
  await viewer.row(name).click();
  await viewer.press("z");
  await expect(page.getByRole("navigation")).toContainText(name);
  await expect(page.locator("img, h1 b")).toHaveCount(0);
});

test("100,000 frames deep can be explored in every view", async ({ viewer }) => {
  const frames = Array.from({ length: 100_000 }, (_, depth) => `f${depth % 7}`);
  await viewer.open(scratch("deep.txt", `${frames.join(";")};leaf 1\n`));
  await viewer.press("h");
  await expect(viewer.selected).toHaveText("leaf");
  await expect(viewer.selected).toBeInViewport();
  await viewer.press("i", "2", "h");
  await expect(viewer.selected).toHaveText("f0");
  await viewer.press("3");
  await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");
  await expect(viewer.alert).toBeHidden();
});
