// The trace's colours and legend, and the figures that are saved.

import { readFileSync } from "node:fs";
import { corpus } from "../support/command";
import { expect, scratch, test } from "../support/page";

const LULESH = () => corpus("hpctoolkit/v4-lulesh-mpi");
const legend = (page) => page.getByRole("region", { name: "Functions in the picture" });
const drawn = (page) => expect(page.getByRole("application")).toHaveAttribute("aria-busy", "false");

async function showTrace(page, viewer) {
  await viewer.open(LULESH());
  await viewer.tab("Trace").click();
  await expect(legend(page)).toBeVisible();
  await drawn(page);
}

/** The label and the colour of each function in the legend. */
const listed = (page) =>
  legend(page)
    .locator("input")
    .evaluateAll((all) => all.map((own) => [own.nextSibling.textContent, own.value]));

/** How many pixels of the trace have each of the colours. */
const pixelCounts = (page, colours) =>
  page.locator(".trace canvas").evaluate((canvas, colours) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new Uint32Array(data.buffer);
    const packed = (colour) => Number.parseInt(colour.replace(/#(..)(..)(..)/, "ff$3$2$1"), 16);
    return colours.map(packed).map((wanted) => pixels.filter((own) => own === wanted).length);
  }, colours);

/** Normal vision, and the full protanopia, deuteranopia and tritanopia of Machado et al., 2009. */
// biome-ignore format: one line for each matrix.
const VISIONS = [
  [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
  [[0.367, 0.861, -0.228], [0.28, 0.673, 0.047], [-0.012, 0.043, 0.969]],
  [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
];

/** The colour as it is seen, in CIELAB, where a distance of 2.3 is just noticeable. */
function seen(colour, vision) {
  const times = (matrix, vector) =>
    matrix.map((row) => row.reduce((sum, own, i) => sum + own * vector[i], 0));
  const linear = colour.match(/\w\w/g).map((own) => (Number.parseInt(own, 16) / 255) ** 2.2);
  const clipped = times(vision, linear).map((own) => Math.min(Math.max(own, 0), 1));
  // biome-ignore format: one line for the matrix.
  const [x, y, z] = times([[0.4339, 0.3762, 0.1899], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]], clipped).map(Math.cbrt);
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

test("the costliest functions differ in name and colour, for every eye, zoom and theme", async ({
  page,
  viewer,
}) => {
  await showTrace(page, viewer);
  const all = await listed(page);
  expect(new Set(all.map(([label]) => label)).size).toBe(all.length);
  expect(new Set(all.map(([, colour]) => colour)).size).toBe(all.length);
  const costliest = all.slice(0, 16).map(([, colour]) => colour);
  for (const vision of VISIONS) {
    const points = costliest.map((colour) => seen(colour, vision));
    const distances = points.flatMap((a, i) =>
      points.slice(0, i).map((b) => Math.hypot(...a.map((own, k) => own - b[k]))),
    );
    expect(Math.min(...distances)).toBeGreaterThan(2 * 2.3);
  }
  expect(Math.min(...(await pixelCounts(page, costliest)))).toBeGreaterThan(100);

  await page.getByRole("application").focus();
  await viewer.press("t", "+", "+", "+", "PageUp");
  await expect(page.locator(".trace-status")).not.toContainText("0 to 8.19 s");
  await drawn(page);
  const zoomed = new Map(await listed(page));
  expect(all.slice(0, 8).map(([label]) => [label, zoomed.get(label)])).toEqual(all.slice(0, 8));
});

test("a pinned colour holds at another depth, and in the link", async ({ page, viewer }) => {
  await showTrace(page, viewer);
  const [, , [wait, waitColour]] = await listed(page);
  await page.getByLabel(`Pin the colour of ${wait}`).click();
  await page.getByLabel("Colour of CalcFBHourglassForceForElems", { exact: true }).fill("#123456");
  await expect.poll(async () => (await pixelCounts(page, ["#123456"]))[0]).toBeGreaterThan(10_000);
  await page.getByLabel("Depth").fill("3");
  await expect(legend(page)).toContainText("at depth 3");
  const atDepth = await listed(page);
  expect(atDepth.filter(([, colour]) => colour === waitColour)).toEqual([[wait, waitColour]]);
  await expect
    .poll(() => viewer.addressed()?.settings.trace.pinned)
    .toEqual([
      [wait, waitColour],
      ["CalcFBHourglassForceForElems", "#123456"],
    ]);
});

test("the legend describes the light, and Escape clears that and the crosshair", async ({
  page,
  viewer,
}) => {
  await showTrace(page, viewer);
  await page.locator(".trace canvas").click({ position: { x: 600, y: 22 } });
  const stack = page.getByRole("region", { name: "Call stack" });
  await expect(stack).toContainText("main thread");
  await expect(viewer.selected).not.toHaveText("<total>");
  await page.getByRole("treegrid").press("Home");
  await viewer.row("LagrangeLeapFrog").click();
  await expect(legend(page).locator(".label")).toHaveText([
    "In or below LagrangeLeapFrog",
    "Elsewhere",
    "idle",
  ]);
  await viewer.press("Escape");
  await expect(legend(page)).toContainText("CalcFBHourglassForceForElems");
  await expect(stack).toContainText("Click in the picture");
  await expect(viewer.selected).toHaveText("LagrangeLeapFrog");
  expect(await pixelCounts(page, ["#ffd452"])).toEqual([0]);
  await viewer.press("ArrowDown");
  await expect(legend(page)).toContainText("In or below LagrangeNodal");
});

/** Two ranks of LULESH, pruned and zoomed to a function, in the dark. */
async function showAPart(page, viewer) {
  await viewer.open(LULESH());
  await viewer.press("t", "r");
  await page.getByLabel("Choose ranks and threads").fill("0-1");
  await viewer.press("Enter");
  await viewer.command("Prune below 1%");
  await expect(page.getByText("Prune below 1%")).toBeVisible();
  await viewer.row("LagrangeNodal").click();
  await viewer.press("z");
  await expect(viewer.labels.first()).toHaveText("LagrangeNodal");
}

async function exported(page, viewer, label) {
  await viewer.button("Export").click();
  const saved = await viewer.download(page.getByRole("menuitem", { name: label }));
  return readFileSync(await saved.path(), "utf8");
}

test("SVG and DOT say what they are of, and DOT is the graph on screen", async ({
  page,
  viewer,
}) => {
  await showAPart(page, viewer);
  const costOf = async (name) =>
    /[\d.]+ s/.exec(await viewer.row(name).locator(".cell").first().textContent())[0];
  const part = await costOf("LagrangeNodal");
  await viewer.press("0");
  const total = await costOf("<total>");
  await viewer.press("Control+z");
  const svg = await exported(page, viewer, "Flame graph (SVG)");
  await viewer.tab("Call graph").click();
  const dot = await exported(page, viewer, "Call graph (DOT)");
  for (const text of [svg.replace(/<\/text>\n<text[^>]*>/g, ""), dot.replaceAll("\\l", "")]) {
    expect(text).toContain("lulesh2.0: CPUTIME (sec)");
    expect(text).toContain(
      `The total of CPUTIME (sec) is ${total}. Zoomed to LagrangeNodal, which has ${part} inclusive. Only 2 of 27 ranks`,
    );
    expect(text).toContain("Prune below 1%.");
  }
  expect(svg).toContain(">inlined functions<");
  expect(svg).toContain("(levels left out below: 1)");

  const boxes = page.locator(".graph .node");
  await expect(boxes.first()).toContainText("LagrangeNodal");
  const onScreen = await boxes.evaluateAll((all) =>
    all.map((box) => [...box.querySelectorAll("text")].map((own) => own.textContent).join("\\n")),
  );
  const inFile = [...dot.matchAll(/id=n\d+, label="([^"]*)"/g)].map(([, label]) => label);
  expect(inFile.toSorted()).toEqual(onScreen.toSorted());
  expect(dot.match(/ -> /g)).toHaveLength(await page.locator(".graph .edge").count());
});

test("the trace's PNG is light in the dark theme, and says what it is of", async ({
  page,
  viewer,
}) => {
  await showAPart(page, viewer);
  await viewer.tab("Trace").click();
  await expect(legend(page)).toContainText("In or below LagrangeNodal");
  await page.evaluate(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      if (!this.canvas.isConnected) window.written = `${window.written} ${text}`;
      fillText.call(this, text, ...rest);
    };
  });
  const png = readFileSync(await (await viewer.download(viewer.button("PNG"))).path());
  const written = await page.evaluate(() => window.written);
  for (const text of [
    "lulesh2.0 trace",
    "From 0 to 8.19 s",
    "Only 2 of 27 ranks",
    "Prune below 1%",
    "In or below LagrangeNodal (",
  ]) {
    expect(written).toContain(text);
  }
  const corner = await page.evaluate(
    async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return [...context.getImageData(0, 0, 1, 1).data];
    },
    [...png],
  );
  expect(corner).toEqual([255, 255, 255, 255]);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});

test("narrowing the lines changes no colour, and a figure of them names them", async ({
  page,
  viewer,
}) => {
  await showTrace(page, viewer);
  await page.getByLabel("Depth").fill("9");
  await expect(legend(page)).toContainText("at depth 9");
  const before = new Map(await listed(page));
  await page.getByLabel("Choose lines").fill("thread 0");
  await viewer.press("Enter");
  await expect.poll(async () => (await listed(page))[0][0]).not.toBe([...before.keys()][0]);
  await drawn(page);
  const after = (await listed(page)).slice(0, 6).filter(([label]) => before.has(label));
  expect(after.length).toBeGreaterThan(3);
  expect(after).toEqual(after.map(([label]) => [label, before.get(label)]));

  await viewer.button("Profile this range").click();
  await expect(page.getByRole("note")).toContainText("27 lines");
  const dot = (await exported(page, viewer, "Call graph (DOT)")).replaceAll("\\l", "");
  expect(dot).toMatch(
    /lines that fit .+thread 0.+ from node 0 rank 0 thread 0 to node \d+ rank 26 thread 0/,
  );
});

test("a zoomed, inverted graph gives the exclusive cost that it draws", async ({
  page,
  viewer,
}) => {
  await viewer.open(scratch("run.folded", "main;solve 2\nmain;solve;dot 40\n"));
  await viewer.row("solve").click();
  await viewer.press("2", "i");
  await expect(viewer.button("Inverted")).toHaveAttribute("aria-pressed", "true");
  await viewer.press("z");
  await expect(page.locator(".differences")).toHaveText(
    "The graph is of this row's exclusive cost, 2. Its inclusive cost is 42.",
  );
  expect(await exported(page, viewer, "Flame graph (SVG)")).toContain(
    "Zoomed to solve, which has 2 exclusive.",
  );
  await viewer.tab("Call graph").click();
  await expect(page.locator(".graph-tools")).toContainText("3 of 3 functions of the whole profile");
  await page.getByRole("searchbox").fill("dot");
  await expect(page.locator(".graph .matched")).toContainText("dot");
  expect((await exported(page, viewer, "Call graph (DOT)")).match(/#ffd452/g)).toHaveLength(1);
});
