// A program that uses the command's JSON, flags and statuses, as release 0.1.0 has them.
//
// This file is never edited to fit a change: if it fails, the change has broken a promise. Its
// numbers are those written into the inputs. Fields may be added, so it allows unknown ones. It
// shares no helper with other tests, since a change to one could hide a broken promise.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "@playwright/test";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const BIN = inRepository("bin/callscope.js");
const XML = inRepository("tests/fixtures/solver.xml");
const FOLDED = inRepository("tests/fixtures/solver.folded");
const TIME = "CPUTIME (sec)";

const run = (...args) => spawnSync("node", [BIN, ...args], { encoding: "utf8" });

function output(...args) {
  const { stdout, stderr, status } = run(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}

const json = (...args) => JSON.parse(output(...args, "--format", "json"));
const names = ({ rows }) => rows.map(({ name }) => name);
const row = ({ rows }, name) => rows.find((row) => row.name === name);

function written(name, content) {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const beforeAndAfter = () => [
  written("before.folded", "main;solve 400\nmain;print 600\n"),
  written("after.folded", "main;solve 700\nmain;print 600\n"),
];

test("a report has its fields", () => {
  const report = json("report", XML, "--stats", "--derive", `none={${TIME}} / 0`);
  expect(report).toMatchObject({ version: 1, title: "solver", sources: 2, notices: [] });
  expect(report.metrics).toMatchObject([
    { name: TIME, unit: "sec", run: 0, total: 100 },
    { name: "GXCOPY:H2D (B)", unit: "B", run: 0, total: 3.1e9 },
    { name: "none", unit: null, run: 0, total: null, formula: `{${TIME}} / 0` },
  ]);
  expect(report.rows.slice(0, 6)).toMatchObject([
    { depth: 0, kind: "root", name: "<total>" },
    { depth: 1, kind: "entry", name: "<program root>" },
    { depth: 2, kind: "function", name: "main" },
    {
      depth: 3,
      name: "solve",
      file: "./src/main.c",
      line: 20,
      call_line: 8,
      module: "/opt/solver",
    },
    { depth: 4, kind: "loop", line: 22 },
    { depth: 5, kind: "loop", line: 24 },
  ]);
  expect(row(report, "solve").values).toMatchObject({
    [TIME]: { inclusive: 97, exclusive: 61, stats: { n: 2, mean: 48.5, min: 48, max: 49 } },
    "GXCOPY:H2D (B)": { inclusive: 0, exclusive: 0 },
    none: { inclusive: null, exclusive: null },
  });
  expect(row(report, "solve").values[TIME].stats.stddev).toBe(0.5);
  const kinds = ["dot", "main.c:25", "<inline>"].map((name) => row(report, name).kind);
  expect(kinds).toEqual(["inlined", "line", "scope"]);
  expect(row(report, "<partial call paths>").incomplete).toBe(true);
  for (const field of ["file", "line", "call_line", "module", "incomplete", "apart"]) {
    expect(report.rows[0]).not.toHaveProperty(field);
  }
});

test("a report of memory accesses has their fields, and one of a skipped file a notice", () => {
  const accesses = written(
    "accesses.xml",
    `<HPCToolkitExperiment version="2.1"><SecCallPathProfile><SecHeader>
    <MetricTable><Metric i="0" n="cost" v="raw"/></MetricTable></SecHeader><SecCallPathProfileData>
    <PF i="2" n="main" f="m.c"><S i="3" l="7" d="6" m="7f00"><M n="0" v="10"/></S></PF>
    <PF i="4" n="heap" t="16"><C i="5" l="2"><PF i="6" n="malloc" t="2">
    <S i="7" l="1"><M n="0" v="40"/></S></PF></C></PF>
    </SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>`,
  );
  const report = json("report", accesses, written("empty.folded", ""));
  expect(report.metrics[0].total).toBe(10);
  expect(row(report, "heap").apart).toBe(true);
  expect(row(report, "m.c:7")).toMatchObject({ allocator: "malloc", address: "0x7f00" });
  expect(report.notices).toEqual([expect.stringContaining("empty.folded")]);
});

test("flags choose the rows", () => {
  const view = (name, depth) => json("report", XML, "--view", name, "--depth", depth);
  expect(names(view("top-down", "1"))).toEqual([
    "<total>",
    "<program root>",
    "<partial call paths>",
  ]);
  expect(row(view("bottom-up", "1"), "MPI_Wait").values[TIME].inclusive).toBe(28);
  expect(row(view("inlining", "2"), "dot")).toMatchObject({ depth: 2 });
  const flat = view("flat", "2");
  expect([row(flat, "/lib/libmpi.so").kind, row(flat, "wait.c").kind]).toEqual(["module", "file"]);

  const hotPath = ["<total>", "main", "solve", "kernel"];
  expect(names(json("report", FOLDED, "--hot-path"))).toEqual(hotPath);
  expect(names(json("report", FOLDED, "--prune", "25"))).toEqual(hotPath);
  const byBytes = json("report", XML, "--hot-path", "--metric", "GXCOPY:H2D (B)");
  expect(names(byBytes).at(-1)).toBe("main.c:6");
  expect(json("report", FOLDED, "--query", "solve >> MPI_*").metrics[0].total).toBe(20);
  const hidden = json("report", FOLDED, "--hide", "kern*", "--hide", "exchange");
  expect(row(hidden, "solve").values.samples).toMatchObject({ inclusive: 85, exclusive: 55 });

  const [link] = JSON.parse(readFileSync(inRepository("tests/fixtures/links.json"), "utf8"));
  for (const state of [link.state, `#state=${link.state}`]) {
    expect(names(json("report", XML, "--state", state))).toEqual(link.labels);
  }
});

test("flags choose the columns and the format", () => {
  const formulas = ["--formulas", inRepository("tests/fixtures/formulas-1.json")];
  expect(row(json("report", XML, ...formulas), "solve").values.share.inclusive).toBe(97);
  expect(output("report", FOLDED, "--format", "csv", "--depth", "1").split("\n")).toEqual([
    "depth,kind,name,file,line,call_line,module,samples inclusive,samples exclusive",
    "0,root,<total>,,,,,100,0",
    "1,function,main,,,,,100,3",
    "",
  ]);
  expect(output("report", FOLDED)).toMatch(/85\.0%.*solve/);
  expect(output("report", FOLDED, "--format", "text")).toBe(output("report", FOLDED));
});

test("several inputs are pooled, compared or scaled", () => {
  const inputs = beforeAndAfter();
  expect(json("report", ...inputs)).toMatchObject({ sources: 2, metrics: [{ total: 2300 }] });
  expect(json("report", ...inputs, "--compare").metrics).toMatchObject([
    { name: "before.folded: samples", run: 0, total: 1000 },
    { name: "after.folded: samples", run: 1, total: 1300 },
  ]);
  // With one rank in each run, both kinds of loss are the growth as a share of the last run.
  for (const scaling of ["strong", "weak"]) {
    const { values } = row(json("report", ...inputs, "--scaling", scaling), "solve");
    expect(values["scaling loss"].inclusive).toBeCloseTo((100 * 300) / 1300, 9);
  }
});

test("findings have their fields", () => {
  const inputs = beforeAndAfter();
  const compared = json("findings", ...inputs, "--compare");
  expect(compared).toMatchObject({ version: 1, growth_percent: 30 });
  expect(compared.findings[0]).toMatchObject({
    kind: "regression",
    function: "solve",
    message: expect.stringContaining("solve"),
    evidence: expect.arrayContaining([expect.stringContaining("700")]),
    gain: { metric: "after.folded: samples", value: 300, percent: 30 },
  });
  const shown = json("report", ...inputs, "--state", compared.findings[0].state);
  expect(row(shown, "solve").values["after.folded: samples"].exclusive).toBe(700);

  const single = json("findings", written("few.folded", "main 5\n"));
  expect(single.growth_percent).toBeNull();
  const doubt = single.findings.find(({ kind }) => kind === "few-samples");
  expect(doubt).toMatchObject({ function: null, gain: null });
  expect(output("findings", ...inputs, "--compare")).toMatch(/^1\. \[regression\] solve/);
});

test("findings take the flags of a view", () => {
  const first = (kind, ...args) =>
    json("findings", ...args).findings.find((finding) => finding.kind === kind);
  expect(first("hot-spot", FOLDED)).toMatchObject({ function: "kernel", gain: { value: 60 } });
  const hidden = first("hot-spot", FOLDED, "--hide", "kernel");
  expect(hidden).toMatchObject({ function: "solve", gain: { value: 65 } });
  expect(first("hot-spot", FOLDED, "--state", hidden.state).function).toBe("solve");
  expect(first("hot-spot", XML, "--metric", "GXCOPY:H2D (B)").gain.value).toBe(3.1e9);
  expect(first("scaling-loss", ...beforeAndAfter(), "--scaling", "strong").function).toBe("solve");
});

test("the status is 3 for a regression, 2 for a wrong command and 1 for an error", () => {
  const inputs = beforeAndAfter();
  const failed = run("findings", ...inputs, "--fail-above", "29", "--format", "json");
  expect([failed.status, JSON.parse(failed.stdout).growth_percent]).toEqual([3, 30]);
  expect(run("findings", ...inputs, "--fail-above", "30").status).toBe(0);
  for (const [status, ...args] of [
    [2],
    [2, "no-such-command"],
    [1, "report"],
    [1, "report", "no-such-file"],
    [1, "report", FOLDED, "--no-such-flag"],
    [1, "report", FOLDED, "--metric", "joules"],
    [1, "export", FOLDED, "--to", "xml"],
  ]) {
    const result = run(...args);
    expect([result.status, result.stdout], args.join(" ")).toEqual([status, ""]);
    expect(result.stderr).not.toBe("");
  }
  expect(output("--help")).toContain("callscope report");
  expect(output("--version")).toMatch(/^\d+\.\d+\.\d+/);
});

test("every format is exported", () => {
  for (const format of ["xml", "folded", "pprof", "speedscope"]) {
    const out = test.info().outputPath(format);
    output("export", FOLDED, "--to", format, "--out", out);
    const [value] = Object.values(row(json("report", out), "solve").values);
    expect(value, format).toMatchObject({ inclusive: 85, exclusive: 5 });
  }
  const printed = (format, ...flags) =>
    output("export", FOLDED, "--to", format, "--out", "-", ...flags);
  expect(printed("csv", "--view", "bottom-up")).toContain("\n1,function,MPI_Wait,,,,,32,32\n");
  expect(printed("dot")).toMatch(/^digraph.*MPI_Wait\\n32 /s);
  expect(printed("svg")).toMatch(/<svg.*kernel.*<\/svg>/s);
});

test("publish writes a site, and open serves the page", async () => {
  written("database/experiment.xml", readFileSync(XML));
  const database = dirname(dirname(written("database/src/main.c", "int main;")));
  const published = (site, ...flags) => {
    output("publish", database, "--out", test.info().outputPath(site), ...flags);
    return readdirSync(test.info().outputPath(site), { recursive: true }).join("\n");
  };
  expect(published("full")).toMatch(/^index\.html$.*main\.c$/ms);
  expect(published("bare", "--no-source")).not.toContain("main.c");

  const server = spawn("node", [BIN, "open", FOLDED, "--port", "0", "--no-browser"]);
  try {
    const address = String((await once(server.stdout, "data"))[0]).trim();
    expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/.*#url=/);
    expect(await (await fetch(address)).text()).toMatch(/<html/i);
  } finally {
    server.kill();
  }
});
