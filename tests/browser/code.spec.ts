import { cpSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { callscope, fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch, viewerOf } from "../support/page";

const numbered = (name, count) =>
  Array.from({ length: count }, (_, i) => `int ${name}${i + 1} = "<img>"; // note\n`).join("");
const pane = (page) => page.getByRole("complementary", { name: "Source code" });
const focus = (page) => page.locator(".cm-line.focus");
const costs = (page) => pane(page).locator(".line-cost");

function database() {
  cpSync(fixture("solver.xml"), scratch("host/db/experiment.xml"));
  scratch("host/db/src/main.c", numbered("main", 35));
  return scratch("host/db");
}

async function showTimeAlone(page, viewer) {
  await viewer.press("c");
  for (const side of ["inclusive", "exclusive"])
    await page.getByLabel(`GXCOPY:H2D (B) ${side}`).click();
  await viewer.press("Escape");
}

test("the pane shows the definition or the call, with each line's cost", async ({
  page,
  viewer,
}) => {
  await viewer.open(database());
  await showTimeAlone(page, viewer);
  await viewer.row("solve").click();
  await viewer.press("v");
  await expect(focus(page)).toHaveText('int main20 = "<img>"; // note');
  await expect(focus(page).locator(".type, .string, .comment")).toHaveText([
    "int",
    '"<img>"',
    "// note",
  ]);
  // Lines 23, 25, 26, 28 and 31, each inclusive and exclusive. The last three are calls.
  await expect(costs(page)).toHaveText([
    "4.00 s",
    "4.00 s",
    "50.0 s",
    "50.0 s",
    "8.00 s",
    "",
    "16.0 s",
    "",
    "12.0 s",
    "",
  ]);

  await viewer.button("Call site").click();
  await expect(focus(page)).toContainText("main8 ");
  await expect(costs(page).nth(2)).toHaveText("97.0 s");
  await page.locator(".cm-line", { hasText: "main25 " }).click();
  await expect(viewer.selected).toHaveText("main.c:25");
  await page.locator(".cm-line", { hasText: "main31 " }).click();
  await expect(viewer.details).toContainText(/MPI_Wait.*inclusive 12 sec/);
  await expect(focus(page)).toContainText("main31 ");

  await viewer.button("Find in the file").click();
  await page.keyboard.type("main3");
  await expect(page.locator(".cm-searchMatch")).toHaveCount(7);
  await expect(viewer.tab("Top-down")).toHaveAttribute("aria-selected", "true");
});

test("without a copy, lines are listed, for this path, all paths and the chosen sources", async ({
  page,
  viewer,
}) => {
  await viewer.open(database());
  await showTimeAlone(page, viewer);
  await viewer.row("MPI_Wait").click();
  await viewer.press("v", "r");
  const lines = pane(page).locator(".bare-lines button");
  await expect(lines).toHaveText(["16.0 s16.0 sline 41"]);
  await viewer.button("All paths").click();
  await expect(lines).toHaveText(["28.0 s28.0 sline 41"]);
  await page.getByLabel("rank 1 thread 0").click();
  await expect(lines).toHaveText(["2.00 s2.00 sline 41"]);

  scratch("mpi/other/await.c", "wrong");
  scratch("mpi/lib/wait.c", numbered("wait", 45));
  const { x, y } = await pane(page).boundingBox();
  await viewer.dropAt({ x: x + 99, y: y + 300 }, scratch("mpi"));
  await expect(focus(page)).toContainText("wait40 ");
  await expect(pane(page)).toContainText("mpi/lib/wait.c");
  scratch("edited/mpi/wait.c", "");
  scratch("edited/old/wait.c", "");
  scratch("edited/wait.c", numbered("wait", 3));
  await page.getByLabel("Source folder").setInputFiles(scratch("edited"));
  await expect(pane(page)).toContainText(/2 other files of this name.*past the end of the file/);
});

for (const [name, code, keyword] of [
  ["a.cpp", "template <class T> T x;", "template"],
  ["a.cu", "__global__ void k();", "__global__"],
  ["a.F90", "subroutine s", "subroutine"],
  ["a.f", "c do not\n      call s", "call"],
  ["a.py", "def f(): x", "def"],
  ["a.rs", "fn f() {}", "fn"],
]) {
  test(`${name} is highlighted`, async ({ page, viewer }) => {
    scratch(`db/src/${name}`, code);
    scratch("db/experiment.xml", profileOf(`./src/${name}`));
    await viewer.open(scratch("db"));
    await viewer.press("ArrowDown", "v");
    await expect(page.locator(".cm-line .keyword").first()).toHaveText(keyword);
  });
}

function profileOf(path) {
  return `<HPCToolkitExperiment version="2.2"><SecCallPathProfile><SecHeader><MetricTable><Metric i="1" n="m" v="raw"/></MetricTable></SecHeader>
    <SecCallPathProfileData><PF i="2" n="f" f="${path}" l="1"><S i="3" l="9"><M n="1" v="5"/></S></PF></SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>`;
}

test("source comes from a published site, a bare folder and an offline copy", async ({
  page,
  visitor: viewer,
  hosts,
  site,
  browser,
}) => {
  expect(callscope("publish", database(), "--out", scratch("host/site")).status).toBe(0);
  const host = await hosts.faulty(scratch("host"), () => false);
  for (const address of [link(site, `${host}db/`), await hosts.python(scratch("host/site"))]) {
    await page.goto(address);
    await viewer.row("solve").click();
    await viewer.press("v");
    await expect(focus(page)).toContainText("main20 ");
  }
  await viewer.button("Save as one HTML file").click();
  const download = await viewer.download(viewer.button("Save with the source code"));
  await download.saveAs(scratch("copy.html"));
  const offline = await (await browser.newContext({ offline: true })).newPage();
  await offline.goto(pathToFileURL(scratch("copy.html")).href);
  await expect(focus(offline)).toContainText("main20 ");
  await expect(viewerOf(offline).selected).toHaveText("solve");
  await offline.context().close();
});

test("a path in a profile leads nowhere outside the database", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  scratch("host/secret.c", "secret");
  const asked = [];
  const host = await hosts.faulty(scratch("host"), ({ url }) => void asked.push(url));
  for (const [index, path] of [
    "./src/../../secret.c",
    "src/%2e%2e/%2e%2e/secret.c",
    "src\\..\\..\\secret.c",
  ].entries()) {
    scratch(`host/db${index}/experiment.xml`, profileOf(path));
    await viewer.opens(() => page.goto(link(site, `${host}db${index}/`)));
    await viewer.press("ArrowDown", "v");
    await expect(pane(page)).toContainText("no copy of this file");
  }
  expect(asked.filter((url) => url.includes("secret"))).toEqual([
    "/db1/src/%252e%252e/%252e%252e/secret.c",
  ]);
});

test("a function whose file states no first line opens at the first with a cost", async ({
  page,
  viewer,
}) => {
  const text = "# callgrind format\nevents: Ir\nfl=a.c\nfn=work\n31 5\n24 1\ntotals: 6\n";
  scratch("sources/a.c", numbered("a", 35));
  await viewer.open(scratch("callgrind.out.1", text));
  await viewer.row("work").click();
  await viewer.press("v");
  await pane(page).locator("input[type=file]").setInputFiles(scratch("sources"));
  await expect(focus(page)).toContainText("int a24 ");
});

test("a source folder is shown, goes with its experiment, and lets a profile through", async ({
  page,
  viewer,
}) => {
  scratch("project/main.c", numbered("main", 35));
  cpSync(fixture("solver.xml"), scratch("project/last-run/experiment.xml"));
  await viewer.open(fixture("solver.xml"));
  await viewer.row("solve").click();
  await viewer.press("v");
  const dropOnPane = async (path) => {
    const { x, y } = await pane(page).boundingBox();
    await viewer.dropAt({ x: x + 99, y: y + 300 }, path);
  };
  await dropOnPane(scratch("project"));
  await expect(focus(page)).toContainText("main20 ");
  await expect(pane(page)).toContainText("Source folder: project (2 files)");
  await viewer.button("Remove").click();
  await expect(pane(page)).toContainText("no copy of this file");
  const chooser = page.waitForEvent("filechooser");
  await viewer.command("source folder");
  await (await chooser).setFiles(scratch("project"));
  await expect(focus(page)).toContainText("main20 ");

  cpSync(fixture("solver.xml"), scratch("other.xml"));
  await viewer.opens(() => dropOnPane(scratch("other.xml")));
  await viewer.row("solve").click();
  await viewer.press("v");
  await expect(pane(page)).toContainText("no copy of this file");
  await expect(pane(page)).not.toContainText("Source folder:");
  await viewer.opens(() => dropOnPane(database()));
});

test("keys work after a click in the code, and selected code can be copied", async ({
  page,
  viewer,
}) => {
  await viewer.open(database());
  await viewer.row("solve").click();
  await viewer.press("v");
  const clickLine = async () => {
    await page.locator(".cm-line", { hasText: "main25 " }).click();
    await expect(viewer.selected).toHaveText("main.c:25");
  };
  await clickLine();
  await viewer.press("Control+z");
  await expect(viewer.selected).toHaveText("solve");
  await clickLine();
  await viewer.press("Control+a", "Control+c");
  await expect.poll(viewer.clipboard).toContain("int main1 =");
  await viewer.press("Escape");
  await expect(page.getByRole("treegrid")).toBeFocused();
  await page.locator(".cm-line", { hasText: "main23 " }).click();
  await viewer.press("v");
  await expect(pane(page)).toHaveCount(0);
});

test("the palette knows the words that people use", async ({ viewer }) => {
  await viewer.open(database());
  await viewer.command("callers", "Bottom-up");
  await expect(viewer.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");
  await viewer.command("reset", "Reset the view");
  await expect(viewer.tab("Top-down")).toHaveAttribute("aria-selected", "true");
  await viewer.command("theme", "Light or dark");
  await viewer.command("help", "Keyboard shortcuts");
});

test("a source folder goes with the last input that it was attached to", async ({
  page,
  viewer,
}) => {
  scratch("project/main.c", numbered("main", 35));
  cpSync(fixture("solver.xml"), scratch("other.xml"));
  await viewer.open(fixture("solver.xml"));
  await viewer.press("v");
  await page.getByLabel("Source folder").setInputFiles(scratch("project"));
  await viewer.press("Shift+I");
  await viewer.open(scratch("other.xml"));
  await expect(pane(page)).toContainText("Source folder: project");
  await page.locator(".run-table").getByRole("button", { name: "Remove" }).first().click();
  await expect(pane(page)).not.toContainText("Source folder:");
});
