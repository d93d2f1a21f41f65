import { fixture } from "../support/command";
import { expect, test } from "../support/page";

test.beforeEach(({ viewer }) => viewer.open(fixture("solver.xml")));

async function colourAt(viewer, level, share) {
  const { x, y } = (await viewer.box(level, share)).position;
  return await viewer.flame.evaluate(
    (canvas, at) =>
      canvas
        .getContext("2d")
        .getImageData(at.x, at.y - 6, 1, 1)
        .data.join(),
    { x, y },
  );
}

async function expectBox(page, viewer, level, share, text) {
  await viewer.flame.hover(await viewer.box(level, share));
  await expect(page.getByRole("tooltip")).toContainText(text);
}

test("the graph and the table share one selection and one zoom", async ({ page, viewer }) => {
  await expectBox(page, viewer, 4, 0.2, "inclusive 12.0 s (12.0%)");
  await viewer.flame.click(await viewer.box(4, 0.3));
  await expect(viewer.selected).toHaveText("dot");
  await viewer.press("ArrowLeft");
  await expect(viewer.details).toContainText("main.c:31");

  await viewer.flame.dblclick(await viewer.box(4, 0.1));
  await expect(viewer.labels).toHaveText(["MPI_Wait", "wait.c:41"]);
  await expectBox(page, viewer, 3, 0.9, "inclusive 16.0 s");
  await viewer.press("Escape");
  await expect(viewer.labels.first()).toHaveText("<total>");
});

test("a box selects its function in the bottom-up view", async ({ viewer }) => {
  await viewer.tab("Bottom-up").click();
  await viewer.flame.click(await viewer.box(4, 0.1));
  await expect(viewer.details).toContainText(/MPI_Wait.*inclusive 28 sec/);
});

test("it can be inverted, and show loops and lines", async ({ page, viewer }) => {
  await viewer.button("Loops and lines").click();
  await expectBox(page, viewer, 4, 0.5, "loop at main.c:22");
  await viewer.button("Inverted").click();
  await expectBox(page, viewer, 1, 0.4, "main.c:25");
  await viewer.button("Loops and lines").click();
  await expectBox(page, viewer, 1, 0.7, "exclusive 28.0 s");
});

test("colours follow the name, the module or the search", async ({ page, viewer }) => {
  const [main, solve, wait] = [
    [2, 0.5],
    [3, 0.5],
    [4, 0.15],
  ].map((at) => () => colourAt(viewer, ...at));
  expect(await main()).not.toBe(await solve());
  await page.getByLabel("Colour").selectOption("Colour by module");
  await expect.poll(async () => (await main()) === (await solve())).toBe(true);
  expect(await wait()).not.toBe(await main());
  await page.getByRole("searchbox").fill("solve");
  await expect.poll(solve).toBe("255,212,82,255");
  expect(await wait()).toBe(await main());
});

test.describe("on a dense screen", () => {
  test.use({ deviceScaleFactor: 2 });

  test("it is drawn in device pixels", async ({ viewer }) => {
    expect(await viewer.flame.evaluate((canvas) => canvas.width / canvas.clientWidth)).toBe(2);
  });
});
