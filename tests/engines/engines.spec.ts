// The main paths through the page, in Firefox and in WebKit.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { inflateSync } from "node:zlib";
import { ROOT } from "../../scripts/run.mjs";
import { callscope, corpus, fixture } from "../support/command";
import { link } from "../support/hosts";
import { expect, scratch } from "../support/page";
import { test } from "./tab";

const ROWS = "[role=treegrid] [role=row][aria-level]";
const SELECTED = "[role=row][aria-selected=true] .label";
const DETAILS = "[aria-label='Selected row']";
const ARROW_DOWN = "\uE015";
const LULESH = "hpctoolkit/v4-lulesh-mpi";

const rowNamed = (name) => `//*[@role="row"]//*[contains(@class, "label")][.="${name}"]`;

/** The name of the bottom-up row that an address selects. It follows the page after a moment. */
function selectedIn(address) {
  const [, packed] = /state=\d+\.([\w-]+)/.exec(address) ?? [];
  const view = packed && JSON.parse(inflateSync(Buffer.from(packed, "base64url")));
  const outline = view?.outlines.find(({ shape }) => shape === "bottom-up");
  return outline?.places[outline.selected - 1]?.name;
}

/** Shows LULESH's trace, and compares it with the values that another reader has computed. */
async function checkTrace(tab) {
  const { traces, metrics } = JSON.parse(readFileSync(corpus(`${LULESH}.expected.json`), "utf8"));
  await tab.expectText(DETAILS).toContain(`inclusive ${metrics[0].total} sec`);
  await tab.clickOn("Trace");
  await tab
    .expectText(".trace-status [role=status]")
    .toContain(`${traces.lines} lines, ${traces.records.toLocaleString("en")} records`);
  // The pixels are a sample of the records, so their share depends a little on the window's size.
  await tab
    .expectText("[aria-label='Functions in the picture']")
    .toMatch(/CalcFBHourglassForceForElems 3[23]\.\d%/);
}

test("a dropped profile has its values in the table and the flame graph", async ({ tab, site }) => {
  await tab.goto(site);
  await tab.drop(fixture("solver.folded"));
  await tab.expectText(`${ROWS} .label`).toContain("<total>\nmain\nsolve\nkernel");
  await tab.expectText(DETAILS).toContain("inclusive 100 ");
  // The third level of the graph starts with `solve`, which is 85% of its width.
  await tab.clickAt("#flame canvas", 0.8, 2 * 19 + 9);
  await tab.expectText(DETAILS).toMatch(/^solve .*inclusive 85 .*exclusive 5 /);
});

test("a dropped file that is read in many pieces has its exact sum", async ({ tab, site }) => {
  const count = 600_000;
  const lines = Array.from({ length: count }, (_, line) => `main;solve;step_${line % 7} ${line}\n`);
  await tab.goto(site);
  await tab.drop(scratch("large.folded", lines.join("")));
  await tab.click(rowNamed("solve"));
  await tab.expectText(DETAILS).toContain(`inclusive ${(count * (count - 1)) / 2} `);
});

test("a link to a published experiment opens its view", async ({ tab, hosts }) => {
  const { status, stderr } = callscope(
    "publish",
    fixture("synthetic-v4"),
    "--out",
    scratch("site"),
  );
  expect(status, stderr).toBe(0);
  await tab.goto((await hosts.nginx(scratch("site"))).site);
  await tab.expectText(ROWS).toMatch(/^<total> 8\.25 s/);
  await tab.press("2", "s", ARROW_DOWN);
  await tab.expectText(SELECTED).toBe("io_pack_stress_18");
  await expect.poll(async () => selectedIn(await tab.address())).toBe("io_pack_stress_18");
  await tab.goto(await tab.address());
  await tab.expectText(DETAILS).toContain("exclusive 2774457 usec");
});

test("a trace is drawn from another origin, and from its offline copy", async ({
  tab,
  hosts,
  site,
}) => {
  await tab.goto(link(site, (await hosts.nginx(corpus(LULESH))).withCors));
  await checkTrace(tab);
  await tab.clickOn("Flame graph");
  const copy = await tab.download(() => tab.clickOn("Save as one HTML file"));
  await tab.goto(pathToFileURL(scratch("copy.html", copy)).href);
  await checkTrace(tab);
});

test("an offline copy keeps its view, exports, and can be saved again", async ({ tab, site }) => {
  const saveAndOpen = async (name) => {
    const copy = await tab.download(() => tab.clickOn("Save as one HTML file"));
    await tab.goto(pathToFileURL(scratch(name, copy)).href);
    await tab.expectText(DETAILS).toMatch(/^solve .*inclusive 85 /);
  };
  await tab.goto(site);
  await tab.drop(fixture("solver.folded"));
  await tab.click(rowNamed("solve"));
  await tab.expectText(SELECTED).toBe("solve");
  await saveAndOpen("first.html");
  await saveAndOpen("second.html");

  await tab.clickOn("Export");
  const folded = await tab.download(() =>
    tab.click('//*[@role="menuitem"][contains(., "Folded")]'),
  );
  const linesOf = (bytes) => String(bytes).split("\n").sort();
  expect(linesOf(folded)).toEqual(linesOf(readFileSync(fixture("solver.folded"))));
  // Graphviz is a second script with a wasm of its own, which the copy runs from a Blob.
  await tab.clickOn("Call graph");
  await tab.expectText(".graph svg").toContain("MPI_Wait");
});

test("the site's page says what to do when it is opened from disk", async ({ tab }) => {
  await tab.goto(pathToFileURL(`${ROOT}/dist/index.html`).href);
  await tab.expectText("[role=alert]").toMatch(/^This page needs a web server .*callscope open/);
});
