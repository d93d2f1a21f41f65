// A program that calls every export of `www/pkg`, as release 0.1.0 has them.
//
// This file is never edited to fit a change: if it fails, the change has broken a promise. Its
// numbers are those written into the fixtures, or into the generator's `expected.json`. It shares
// no helper with other tests, since a change to one could hide a broken promise.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import init, {
  FoundProfiles,
  initSync,
  Loader,
  readFormulaFile,
  Session,
} from "../../www/pkg/callscope.js";

const TYPE_NAMES = `
  Action Bar CallGraph Caption Cell Change CodeSettings Colouring ColumnKey ColumnSetting
  Completions Crosshair Crumb CurvePoint Definition Details Excerpt ExportFormat Fault Finding
  FindingKind Findings FindingsRequest Fit FlameRequest FlameSettings FormulaList FoundProfile
  Gain GraphSettings Grouping Heading HostFile Information InitInput InitOutput InputFacts
  InputSetup Kind Legend Line Listed ListedLine ListedMatch Listing MatchList MatchSummary
  Measure MetricSummary Mode Neighbour Operation Origin Overview Pane Picture Plot Preview Raster
  Recipe ReportFormat ReportOptions RowId Scaling Screen Setup Shape Side Sort SourceFile
  Statistic StepSummary SyncInitInput Target TraceFacts TracePicture TraceRequest TraceRow
  TraceSettings Transform View Work`;

const TIME = "CPUTIME (sec)";
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));

function hostFile(path, content = read(`tests/fixtures/${path}`)) {
  const bytes = Buffer.from(content);
  const slice = (start, length) => bytes.subarray(start, start + length);
  return { path, chosen: true, size: bytes.length, request: () => true, read: slice };
}

const database = () =>
  ["meta.db", "profile.db", "cct.db", "trace.db"].map((name) => hostFile(`synthetic-v4/${name}`));

function finish(session) {
  while (session.work() !== "idle");
  return session;
}

const open = (...files) => finish(new Loader(files).step());
const names = (session) => session.lines(0, 100).map(({ name }) => name);
const line = (session, name) => session.lines(0, 100).find((line) => line.name === name);
const select = (session, name) =>
  session.apply({ type: "select", shape: session.screen().view, row: line(session, name).row });

function written(writeTo) {
  const pieces = [];
  writeTo((bytes) => pieces.push(bytes));
  return Buffer.concat(pieces);
}

test.beforeAll(() => {
  initSync({ module: read("www/pkg/callscope_bg.wasm") });
});

test("the types keep their names", () => {
  const declarations = String(read("www/pkg/callscope.d.ts"));
  const declared = [...declarations.matchAll(/^export (?:interface|type) (\w+)/gm)];
  const missing = (name) => !declared.some(([, own]) => own === name);
  expect(TYPE_NAMES.trim().split(/\s+/).filter(missing)).toEqual([]);
});

test("the core starts either way, and its objects are freed either way", async () => {
  const { memory } = await init({ module_or_path: read("www/pkg/callscope_bg.wasm") });
  expect(memory).toBeInstanceOf(WebAssembly.Memory);
  for (const free of ["free", Symbol.dispose]) {
    const files = [hostFile("solver.folded")];
    const [loader, found, session] = [new Loader(files), new FoundProfiles(files), open(...files)];
    for (const object of [loader, found, session]) object[free]();
    for (const use of [() => loader.step(), () => found.skipped(), () => session.state()]) {
      expect(use).toThrow();
    }
  }
});

test("a loader waits for the bytes that it requests, and throws on a bad file", () => {
  let hasArrived = false;
  const loader = new Loader([{ ...hostFile("solver.xml"), request: () => hasArrived }]);
  expect(loader.step()).toBeUndefined();
  hasArrived = true;
  const session = loader.step();
  expect(session).toBeInstanceOf(Session);
  expect(session.origins()).toEqual(["solver.xml"]);
  expect([session.isPreview(), session.isRebuilding()]).toEqual([false, false]);
  expect(session.overview()).toMatchObject({ title: "solver", sourceCount: 2, runCount: 1 });
  expect(session.overview().metrics[0]).toMatchObject({ name: TIME, total: "100 s" });
  expect(() => new Loader([hostFile("empty.folded", "")]).step()).toThrow("empty.folded");
});

test("profiles are found among files, and an index gives a preview", () => {
  const found = new FoundProfiles([...database(), hostFile("empty.folded", "")]);
  const [profile, ...others] = found.profiles();
  expect(profile).toMatchObject({
    name: "synthetic-v4",
    isDatabase: true,
    folder: "synthetic-v4/",
  });
  expect(others).toEqual([]);
  expect(found.skipped()).toEqual([expect.stringContaining("empty.folded")]);
  const [main] = profile.files;
  expect(found.path(main)).toBe("synthetic-v4/meta.db");
  expect(found.size(main)).toBe(read("tests/fixtures/synthetic-v4/meta.db").length);
  expect(String(Buffer.from(found.read(main, 0, 14)))).toBe("HPCTOOLKITmeta");

  const bytes = written((write) => found.writeIndex(0, write));
  for (const previews of [true, false]) {
    const index = hostFile("synthetic-v4/meta.db.index", bytes);
    const session = new Loader(database(), [index], previews).step();
    expect([session.isPreview(), session.overview().notices]).toEqual([previews, []]);
    expect(session.lines(0, 1)[0].cells[0].exact).toBe("8248147 usec");
  }
});

test("actions take the bare row ids of lines and boxes", () => {
  const session = open(hostFile("solver.folded"));
  const solve = line(session, "solve");
  expect(solve).toMatchObject({ row: expect.any(Number), depth: 2, kind: "function", open: true });
  expect(solve.cells).toMatchObject([{ text: "85", percent: "85.0%" }, { text: "5" }]);
  expect(session.details("top-down", solve.row)).toMatchObject({
    name: "solve",
    inclusive: { exact: "85" },
    exclusive: { exact: "5" },
  });
  session.apply({ type: "select", shape: "top-down", row: solve.row });
  expect(session.screen()).toMatchObject({ selectedLine: 2, selection: { name: "solve" } });
  expect(session.selectedRowText()).toBe(
    "name\tsamples inclusive\tsamples exclusive\nsolve\t85\t5\n",
  );
  expect(session.selectedPathText()).toBe("main\nsolve\n");
  session.apply({ type: "toggle", row: solve.row });
  expect(names(session)).toEqual(["<total>", "main", "solve", "write output"]);

  const { boxes, extents, captions, levelCount } = session.picture({
    width: 1000,
    firstLevel: 0,
    levelCount: 10,
  });
  expect(levelCount).toBe(5);
  const all = Array.from({ length: boxes.length / 4 }, (_, box) => box);
  const box = all.find((box) => captions[boxes[4 * box + 2]].name === "exchange");
  expect(boxes[4 * box + 1]).toBe(3);
  expect(extents[2 * box + 1]).toBeCloseTo(0.2);
  session.apply({ type: "zoom", shape: "top-down", row: boxes[4 * box] });
  expect(names(session)).toEqual(["exchange", "MPI_Wait"]);
  session.apply({ type: "zoomOut", shape: "top-down" });
  expect(names(session)[0]).toBe("solve");
  expect(() => session.apply({ type: "no such action" })).toThrow();
});

test("actions move about the table", () => {
  const session = open(hostFile("solver.folded"));
  for (const [action, selected] of [
    [{ type: "expandToDepth", depth: 1 }, "<total>"],
    [{ type: "move", lines: 1 }, "main"],
    [{ type: "expandSelection" }, "main"],
    [{ type: "inward" }, "solve"],
    [{ type: "hotPath" }, "kernel"],
    [{ type: "outward" }, "solve"],
    [{ type: "search", text: "MPI" }, "solve"],
    [{ type: "selectMatch", position: 1 }, "MPI_Wait"],
    [{ type: "nextMatch", backwards: true }, "MPI_Wait"],
    [{ type: "goToAllocator" }, "MPI_Wait"],
  ]) {
    session.apply(action);
    expect(session.screen().selection.name, action.type).toBe(selected);
  }
  expect(session.screen()).toMatchObject({
    lineCount: 10,
    matches: { count: 2, position: 0, cost: { exact: "32" } },
    selection: { inclusive: { exact: "20" } },
  });
  session.apply({ type: "zoomToSelection", shape: "top-down" });
  expect(names(session)).toEqual(["MPI_Wait"]);
});

test("actions choose the view and its columns", () => {
  const session = open(hostFile("solver.xml"));
  session.apply({ type: "view", view: "flat" });
  session.apply({ type: "flatten" });
  expect(names(session)).toContain("wait.c");
  session.apply({ type: "unflatten" });
  expect(names(session)).toContain("libmpi.so");

  const column = { metric: TIME, side: "exclusive", measure: { of: "max" } };
  session.apply({ type: "view", view: "bottom-up" });
  session.apply({ type: "showColumns", columns: [column], shown: true });
  session.apply({ type: "resize", column, width: 120 });
  session.apply({ type: "sort", column });
  const position = session.screen().columns.findIndex(({ width }) => width === 120);
  expect(line(session, "MPI_Wait").cells[position].pending).toBe(true);
  expect(line(finish(session), "MPI_Wait").cells[position].exact).toBe("26 sec");
  expect(names(session).slice(1, 4)).toEqual(["solve", "MPI_Wait", "dot"]);
  expect(session.progress()).toBeGreaterThanOrEqual(0);
  expect(session.progress()).toBeLessThanOrEqual(1);
  session.apply({ type: "metric", name: "GXCOPY:H2D (B)" });
  expect(session.screen().metric).toBe("GXCOPY:H2D (B)");
});

test("actions take whole settings", () => {
  const session = open(...database());
  for (const [type, settings] of [
    ["flame", { inverted: true, lexical: true, colouring: "module", bothRuns: false }],
    ["flame", { inverted: false, lexical: false, colouring: "name", bothRuns: false }],
    ["graph", { aroundSelection: true, size: 12 }],
    ["code", { shown: true, atCallSite: true, allPaths: true }],
    ["trace", { range: [0.01, 0.02], lanes: [0, 2], depth: 3, filter: "0-2", withEmpty: true }],
  ]) {
    session.apply({ type, settings });
    expect(session.screen()[type]).toMatchObject(settings);
  }
  // Whole settings replace the earlier ones: what they leave out goes back to its default.
  session.apply({ type: "trace", settings: { depth: 2 } });
  const { range, depth, filter } = session.screen().trace;
  expect([range, depth, filter]).toEqual([undefined, 2, ""]);
});

test("the trace is drawn", () => {
  const session = open(...database());
  session.apply({ type: "pane", pane: "trace" });
  const draw = () => session.trace({ width: 40, height: 4, isPointing: false });
  while (draw().isBusy) finish(session);
  // The generator wrote 20 samples for each of 4 ranks.
  expect(draw()).toMatchObject({ lineCount: 4, laneCount: 4, recordCount: 80, isComplete: true });
  const { rasters } = draw();
  expect([rasters.length, rasters[0].width, rasters[0].cells.length]).toEqual([4, 40, 160]);
});

test("the panes describe the selected row", () => {
  const session = open(hostFile("solver.xml"));
  select(session, "solve");
  session.apply({ type: "sourcesPane", shown: true });
  expect(finish(session).plot()).toMatchObject({ population: 2, memberCount: 2 });
  expect(session.plot().statistics).toContainEqual(["mean", "48.5 s"]);
  expect(session.information().inputs).toMatchObject([{ title: "solver", sources: 2 }]);
  expect(session.information().kinds).toContainEqual(["loop", [2, 2]]);

  const { callers, callees, dot } = session.callGraph();
  expect(dot).toMatch(/^digraph/);
  expect(callers).toMatchObject([{ name: "main", cost: { exact: "97 sec" } }]);
  expect(callees[0]).toMatchObject({ name: "MPI_Wait", cost: { exact: "28 sec" } });

  const listing = session.listing();
  expect(listing).toMatchObject({ path: "./src/main.c", focus: 20 });
  expect(listing.lines.find(({ number }) => number === 25).cells[0].exact).toBe("50 sec");
  session.apply({ type: "selectLine", line: 25 });
  expect(session.screen().selection.name).toBe("main.c:25");
  session.apply({ type: "selectNode", node: callers[0].node });
  expect(session.screen().selection.name).toBe("main");

  session.apply({ type: "search", text: "solve > MPI_*" });
  expect(session.matchList().matches.map(({ cost }) => cost.exact)).toEqual(["16 sec", "12 sec"]);

  expect(session.sourceFile("./src/main.c")).toBeUndefined();
  session.setSourceFolder([hostFile("code/src/main.c", "int main;")]);
  expect(session.sourceFile("./src/main.c")).toMatchObject({
    path: "code/src/main.c",
    rivals: 0,
    text: "int main;",
  });
  expect(session.sourceFile("./src/main.c", hostFile("copy.c", "int b;")).text).toBe("int b;");
});

test("formulas are previewed, defined, saved and read", () => {
  const session = open(hostFile("solver.folded"));
  const twice = { name: "twice", formula: "2 * samples", unit: "", format: "" };
  expect(session.preview(twice, undefined, "").totals[0][1].exact).toBe("200");
  const unfinished = session.preview({ ...twice, formula: "2 * sam" }, null, "2 * sam");
  expect(unfinished.fault.column).toBe(5);
  expect(unfinished.completions.choices[0][0]).toBe("samples");

  session.apply({ type: "define", definition: twice, replaces: undefined });
  expect(line(session, "solve").cells[0].exact).toBe("170");
  expect(readFormulaFile(session.formulaFile())).toEqual([twice]);
  const definitions = readFormulaFile(String(read("tests/fixtures/formulas-1.json")));
  session.apply({ type: "addFormulas", definitions });
  session.apply({ type: "undefine", name: "twice" });
  expect(session.formulaList().formulas.map(([{ name }]) => name)).toEqual(["share", "CPI"]);
});

test("a transform takes effect after work, and a state brings a view back", () => {
  const session = open(hostFile("solver.xml"));
  select(session, "solve");
  session.transform("focus", "selection");
  expect(session.isRebuilding()).toBe(true);
  expect(finish(session).lines(0, 1)[0].cells[0].exact).toBe("97 sec");
  const state = session.state();
  expect(state).toMatch(/^\d+\.[\w-]+$/);
  session.restore(undefined, "exact");
  expect(finish(session).lines(0, 1)[0].cells[0].exact).toBe("100 sec");
  for (const fit of ["exact", "if-same-title", "loose"]) {
    const other = open(hostFile("solver.xml"));
    other.restore(state, fit);
    expect(names(finish(other)).slice(0, 2), fit).toEqual(["<total>", "solve"]);
  }
  for (const link of JSON.parse(String(read("tests/fixtures/links.json")))) {
    session.restore(link.state, "exact");
    expect(names(finish(session))).toEqual(link.labels);
  }
  expect(() => session.restore("1.cut", "exact")).toThrow();
});

test("runs are compared, and findings lead to views", () => {
  const session = open(
    hostFile("before.folded", "main;solve 400\nmain;print 600\n"),
    hostFile("after.folded", "main;solve 700\nmain;print 600\n"),
  );
  session.configure({ mode: "compare" });
  expect(finish(session).findings({})).toBeUndefined();
  const { list, growth } = finish(session).findings({});
  expect(growth).toBe(30);
  expect(list[0]).toMatchObject({ kind: "regression", function: "solve", gain: { value: 300 } });
  session.restore(session.findingState(0), "exact");
  expect(finish(session).screen().selection.name).toBe("solve");
  expect(session.findingState(list.length)).toBeUndefined();

  const inputs = [
    { id: "before.folded", ranks: 1 },
    { id: "after.folded", ranks: 2 },
  ];
  session.configure({ mode: "compare", scaling: "strong", inputs });
  // On each rank, solve takes 400 and then 350, where 200 would be ideal.
  expect(finish(session).curve()).toMatchObject([
    { ranks: 1, actual: 1, ideal: 1 },
    { ranks: 2, actual: 350 / 400, ideal: 200 / 400 },
  ]);
});

test("a fork reports and exports the view, and leaves its origin alone", () => {
  const session = open(hostFile("solver.folded"));
  session.apply({ type: "zoom", shape: "top-down", row: line(session, "solve").row });
  const [shown, state] = [names(session), session.state()];

  const reporting = session.fork();
  reporting.prepareReport({ format: "json", hide: ["exchange"], depth: 1 });
  const { rows } = JSON.parse(String(written((write) => finish(reporting).report(write))));
  expect(rows.map(({ name, values }) => `${name} ${values.samples.inclusive}`)).toEqual([
    "solve 85",
    "kernel 50",
    "MPI_Wait 20",
    "solve 10",
  ]);

  const exported = (format) => {
    const exporting = session.fork();
    exporting.prepareExport(format, {});
    return written((write) => expect(finish(exporting).export(format, write)).toEqual([]));
  };
  for (const format of ["xml", "folded", "pprof", "speedscope"]) {
    const again = open(hostFile("exported", exported(format)));
    expect(line(again, "solve").cells, format).toMatchObject([{ text: "85" }, { text: "5" }]);
  }
  expect(String(exported("csv"))).toContain("\n0,function,solve,,,,,85,5\n");
  expect(String(exported("dot"))).toContain("kernel\\n60 ");
  expect([names(session), session.state()]).toEqual([shown, state]);
});
