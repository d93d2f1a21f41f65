import { corpus, fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

test("a file's metadata show under Info", async ({ page, viewer }) => {
  await viewer.open(fixture("seeds/cali/a.cali"));
  await viewer.tab("Info").click();
  await expect(page.getByRole("row", { name: "compiler gcc 12" })).toBeVisible();
});

test("an unknown file gets a short message, which leads to the list", async ({ page, viewer }) => {
  await viewer.pick(scratch("a.bin", Buffer.from([0xf7, 0xf9, 0, 7])));
  await viewer.alert.getByRole("button", { name: /formats/i }).click();
  await expect(page.getByRole("dialog")).toContainText(".cubex");
});

test("cost per call divides by a function's own count", async ({ viewer }) => {
  await viewer.open(fixture("seeds/events/a.json"));
  await viewer.press("=");
  await viewer.button("Add Cost per call").click();
  // Two calls take 50.5 µs.
  await expect(viewer.row("mm")).toContainText("25.2");
});

test("a label of pprof's samples groups them", async ({ page, viewer }) => {
  await viewer.open(corpus("other/pprof-go-cpu-labels"));
  await viewer.command("Threads", "hreads");
  const grouping = page.getByLabel("Group threads");
  const label = await grouping.locator("option[value^='=']").first().getAttribute("value");
  await grouping.selectOption(label);
  await expect.poll(() => viewer.addressed()?.setup?.groupLabel).toBe(label.slice(1));
});
