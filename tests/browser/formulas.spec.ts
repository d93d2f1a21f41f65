import { cpSync, readFileSync } from "node:fs";
import { callscope, corpus, fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

const cells = (viewer, name) => viewer.row(name).locator(".cell");
const field = (page) => page.getByRole("combobox", { name: "Formula" });
const value = (page) => page.getByLabel("Value for the whole profile");

async function define(page, viewer, name, formula) {
  await viewer.press("=");
  await field(page).fill(formula);
  await page.getByLabel("Name").fill(name);
  await viewer.button("Add column").click();
  await expect(page.getByRole("columnheader", { name }).first()).toBeVisible();
}

/** An XML profile of one function, whose metrics have these values. */
function counters(values) {
  const all = Object.entries(values);
  return `<HPCToolkitExperiment version="2.2"><SecCallPathProfile><SecHeader><MetricTable>
    ${all.map(([name], i) => `<Metric i="${i}" n="${name}" v="raw" t="nil" show="1"/>`).join("")}
    </MetricTable></SecHeader><SecCallPathProfileData><PF i="2" n="main"><S i="3" l="1">
    ${all.map(([, value], i) => `<M n="${i}" v="${value}"/>`).join("")}
    </S></PF></SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>`;
}

test("the editor completes, previews, points at a fault and mends it", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await viewer.button("Formulas").click();
  // The text goes in at once, since Tab and Enter don't complete from the list for an earlier text.
  await page.keyboard.insertText("ma");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([/^max\(/]);
  await viewer.press("Tab");
  await page.keyboard.insertText("cpu");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([/^{CPUTIME \(sec\)}/]);
  await viewer.press("Enter");
  await expect(page.getByText("Column 20: A comma or a closing ) is missing")).toBeVisible();
  await page.keyboard.type(")");
  await expect(value(page)).toHaveText("50");

  await page.keyboard.type(" / {CPUTIM (sec)}");
  await expect(page.locator("mark")).toHaveText("{CPUTIM (sec)}");
  await viewer.button("Add column").click();
  await viewer.button("Use {CPUTIME (sec)}").click();
  await page.getByLabel("Name").fill("<b>slowest</b>");
  await page.getByLabel("Format").selectOption("%.4f");
  await expect(value(page)).toHaveText("0.5000");
  await viewer.button("Add column").click();
  await expect(cells(viewer, "solve").nth(1)).toHaveText("0.6393");
  await expect(page.getByRole("columnheader").nth(1)).toContainText("<b>slowest</b>");
  await viewer.button("Undo").click();
  await expect(cells(viewer, "solve").first()).toHaveText("97.0 s 97.0%");
});

test("a derived column sorts, colours, plots and travels in a link", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const host = await hosts.faulty(fixture(""), () => false);
  await viewer.opens(() => page.goto(link(site, `${host}solver.xml`)));
  await define(page, viewer, "own", "exclusive({CPUTIME (sec)}) / inclusive({CPUTIME (sec)})");
  await viewer.press("2", "Home");
  await page.getByRole("columnheader", { name: "own" }).click();
  await expect(viewer.labels.last()).toHaveText("main");
  await page
    .getByLabel("Colour", { exact: true })
    .selectOption({ label: "Colour by own (inclusive)" });
  await expect(page.getByRole("img", { name: "Colours from 0 to 1" })).toBeVisible();
  await viewer.row("solve").click();
  await viewer.button("Ranks").click();
  await expect(page.locator(".statistics dd")).toHaveText([
    "0.458",
    "0.627",
    "0.796",
    "0.169",
    "1.27×",
  ]);
  await viewer.button("Copy link").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  await page.reload();
  await expect(cells(viewer, "solve").first()).toHaveText("0.629");
  expect(callscope("report", fixture("solver.xml"), "--state", page.url()).stdout).toMatch(
    /0\.629 +0\.629 +solve/,
  );
});

test("formulas are renamed, saved, loaded, and compared between runs", async ({ page, viewer }) => {
  await viewer.open(scratch("one", "main 10 5\n"));
  await define(page, viewer, "r", "after / before");
  await define(page, viewer, "twice", "2 * r");
  await viewer.press("=");
  await viewer.button("Remove r").click();
  await expect(viewer.alert).toHaveText(/twice uses r/);
  await viewer.button("Edit r").click();
  await field(page).fill("twice");
  await expect(page.getByText("r → twice → r")).toBeVisible();
  await field(page).fill("after / before");
  await page.getByLabel("Name").fill("my ratio");
  await viewer.button("Change").click();
  await expect(page.getByRole("columnheader").nth(1)).toContainText("my ratio");
  await viewer.press("=");
  const download = await viewer.download(viewer.button("Save"));
  await download.saveAs(scratch("saved.json"));
  expect(JSON.parse(readFileSync(scratch("saved.json"), "utf8")).formulas[1].formula).toBe(
    "2 * {my ratio}",
  );
  await viewer.press("Escape");

  await viewer.open(scratch("a", "main 10 5\n"), scratch("b", "main 4 8\n"));
  await viewer.press("=");
  await page.getByLabel("File of formulas").setInputFiles(scratch("a"));
  await expect(viewer.alert).toHaveText(/no file of formulas/);
  await page.getByLabel("File of formulas").setInputFiles(scratch("saved.json"));
  await expect(viewer.button("Edit twice")).toBeVisible();
  await viewer.press("Escape", "c");
  await page.getByLabel("What the columns measure").selectOption("Difference from the baseline");
  await page.getByLabel("b: my ratio inclusive").check();
  await expect(cells(viewer, "main")).toContainText(["0.500", "2", "+1.50", "1", "4"]);
});

test("recipes are offered under PAPI's and perf's names, and ask for the peak", async ({
  page,
  viewer,
}) => {
  await viewer.open(
    scratch(
      "a.xml",
      counters({
        "perf::CYCLES": 1000,
        PAPI_FP_OPS: 2000,
        "instructions:u": 400,
        "branch-misses": 1,
        branches: 50,
      }),
    ),
  );
  await viewer.press("=");
  await expect(page.getByRole("region", { name: "Recipes" }).locator("b")).toHaveText([
    "Cycles per instruction",
    "Branch miss rate",
    "Floating-point waste",
    "Floating-point efficiency",
  ]);
  await page.getByLabel("Floating-point efficiency: peak").fill("16");
  await viewer.button("Add Floating-point efficiency").click();
  await expect(cells(viewer, "main").first()).toHaveText("12.50%");
  await viewer.press("=");
  await viewer.button("Add Cycles per instruction").click();
  await expect(cells(viewer, "main").nth(2)).toHaveText("2.50");
});

test("a GPU database's metrics are grouped and described, and its stalls are one bar", async ({
  page,
  viewer,
}) => {
  await viewer.open(corpus("hpctoolkit/v4-gpu-pcsampling"));
  await viewer.press("c");
  const names = page.locator(".chooser .label");
  await page.getByLabel("Find a metric").fill("completion of global");
  await expect(names).toHaveText(["GPU stall reasons", "GINS:STL_GMEM"]);
  await page.getByLabel("GPU stall reasons inclusive").check();
  await expect(viewer.row("<total>").locator(".stacked")).toHaveAttribute(
    "title",
    /^149495808\n.*\n54\.8% GINS:STL_GMEM/,
  );
  await page.getByLabel("Find a metric").fill("texture");
  await expect(names).toHaveCount(0);
  await page.getByLabel(/without values/).check();
  await expect(names).toHaveText(["GPU stall reasons", "GINS:STL_TMEM"]);
  await viewer.press("Escape", "=");
  await viewer.button("Add GPU occupancy").click();
  await expect(cells(viewer, "<total>").first()).toHaveText("12.50%");

  await viewer.open(corpus("hpctoolkit/xml22-gpu-bandwidth/experiment.xml"));
  await viewer.press("=");
  await viewer.button("Add GPU copy bandwidth").click();
  await expect(cells(viewer, "<total>").first()).toHaveText("19.8 GB/s");
});

test("the chooser shows a file's hierarchy, also from a bare hosted folder", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  cpSync(fixture("synthetic-v4"), scratch("host/db"), { recursive: true });
  scratch(
    "host/db/metrics/default.yaml",
    "roots:\n- name: Memory\n  children:\n  - {name: PAPI_L2_DCM, description: Misses, visible by default: false}\n",
  );
  await viewer.opens(async () =>
    page.goto(link(site, `${await hosts.faulty(scratch("host"), () => false)}db/`)),
  );
  await expect(page.getByRole("columnheader")).toHaveCount(3);
  await viewer.press("c");
  await expect(page.locator(".chooser .label")).toHaveText([
    "Memory",
    "PAPI_L2_DCM",
    "CPUTIME (usec)",
  ]);
  await viewer.button("Memory").click();
  await expect(page.locator(".chooser .label")).toHaveText(["Memory", "CPUTIME (usec)"]);
});

test("the chooser draws only a part of a thousand metrics, and reaches them all", async ({
  page,
  viewer,
}) => {
  await viewer.open(
    scratch(
      "a.xml",
      counters(Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`m${i}`, i + 1]))),
    ),
  );
  await viewer.press("c");
  await expect(page.locator(".chooser .label")).toHaveCount(60);
  await page.locator(".chooser-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await page.getByLabel("m999 inclusive").check();
  await expect(cells(viewer, "main").last()).toHaveText("1000 100.0%");
});
