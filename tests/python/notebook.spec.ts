// The viewer in JupyterLab. Starting that is slow, so one test goes through all steps.

import { cpSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { fixture } from "../support/command";
import { expect, scratch, viewerOf } from "../support/page";
import { test } from "./jupyter";

const CELLS = {
  show: `import callscope, os, time
viewer = callscope.open("solver.xml").show(height=560)
viewer`,
  read: `kept = viewer.state
print(viewer.selection["name"], viewer.link.endswith("state=" + kept))`,
  write: "viewer.state = kept",
  showAgain: `display(viewer)
while not os.path.exists("go"):
    time.sleep(0.05)`,
  // The viewer soon reads the trace in the background, so that must change before it appears.
  showOther: `other = callscope.open("database").show()
with open("database/trace.db", "a") as trace:
    trace.write("more")
other`,
  showLarge: 'callscope.open("large.folded")',
};
const at = (name) => Object.keys(CELLS).indexOf(name);

test("an experiment shows itself in a notebook, through the kernel", async ({
  page,
  openNotebook,
}) => {
  cpSync(fixture("solver.xml"), scratch("lab/solver.xml"));
  cpSync(fixture("synthetic-v4"), scratch("lab/database"), { recursive: true });
  scratch("lab/large.folded", `main;${"filler_".repeat(1000)} 1\n`.repeat(750));
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  const notebook = await openNotebook(Object.values(CELLS));
  const show = async (name) => {
    const output = await notebook.start(at(name));
    await output.locator("[role=status]").evaluate((note) => note.parentElement.scrollIntoView());
    const frame = output.frameLocator("iframe");
    return { ...viewerOf(frame), frame, output, note: output.getByRole("status") };
  };
  const address = () => page.evaluate(() => [location.href, history.length]);
  const addressBefore = await address();

  const first = await show("show");
  await test.step("it appears without taking the focus", async () => {
    await expect(first.row("<total>")).toContainText("100 s");
    await expect(first.output.locator("iframe")).not.toBeFocused();
    expect((await first.output.locator("iframe").boundingBox()).height).toBeCloseTo(560, -1);
    await expect(first.button("Open")).toHaveCount(0);
  });

  await test.step("Python reads the view, and sets it", async () => {
    await first.row("solve").click();
    await expect(async () => {
      await expect(await notebook.run(at("read"))).toContainText("solve True", { timeout: 1000 });
    }).toPass();
    await first.row("main").click();
    await page.keyboard.press("z");
    await expect(first.row("<total>")).toHaveCount(0);
    await expect(async () => {
      await notebook.run(at("write"));
      await expect(first.selected).toHaveText("solve", { timeout: 1000 });
    }).toPass();
    await expect(first.row("<total>")).toBeVisible();
    expect(await address()).toEqual(addressBefore);
  });

  await test.step("in place of a link, it offers an offline copy", async () => {
    await first.button("Copy link").click();
    const save = first.frame.getByRole("dialog").getByRole("button", { name: "Save as one" });
    await (await viewerOf(page).download(save)).saveAs(scratch("copy.html"));
    const other = await page.context().newPage();
    await other.goto(pathToFileURL(scratch("copy.html")).href);
    await expect(viewerOf(other).selected).toHaveText("solve");
    await other.close();
  });

  await test.step("a second view waits for a busy kernel, and shares the state", async () => {
    const second = await show("showAgain");
    await expect(second.note).toContainText("Waiting for the kernel");
    scratch("lab/go", "");
    await expect(second.selected).toHaveText("solve");
    await expect(second.note).toHaveCount(0);
    await second.row("main").click();
    await first.output.scrollIntoViewIfNeeded();
    await expect(first.selected).toHaveText("main");
    await notebook.command("notebook:clear-cell-output", at("showAgain"));
  });

  await test.step("it keeps its view when its iframe is moved", async () => {
    await first.output.locator("iframe").evaluate((frame) => frame.parentElement.prepend(frame));
    await expect(first.selected).toHaveText("main");
  });

  await test.step("Ctrl+S saves the notebook, without the viewer or the data", async () => {
    await first.row("solve").click();
    await page.keyboard.press("Control+s");
    await expect.poll(() => readFileSync(notebook.path, "utf8")).toContain("solve True");
    expect(readFileSync(notebook.path).length).toBeLessThan(50_000);
  });

  await test.step("a file of several messages arrives whole", async () => {
    const large = await show("showLarge");
    await expect(large.row("<total>")).toContainText("750");
    await notebook.command("notebook:clear-cell-output", at("showLarge"));
  });

  const other = await show("showOther");
  await test.step("it names a file that can no longer be read", async () => {
    await expect(other.row("<total>")).toBeVisible();
    await other.tab("Trace").click();
    await expect(other.alert.first()).toContainText(/^database\/trace\.db: .*overwritten/);
  });

  await test.step("after a restart, it says what to do, and shows what it has", async () => {
    await notebook.restartKernel();
    await expect(other.note).toContainText("Run the cell again");
    await other.tab("Bottom-up").click();
    await expect(other.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");
  });

  const hosts = requested.filter((url) => url.startsWith("http")).map((url) => new URL(url).host);
  expect(new Set(hosts)).toEqual(new Set([new URL(page.url()).host]));
});
