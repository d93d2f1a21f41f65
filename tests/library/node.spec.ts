// The installed library, in Node. The numbers are those written into the fixtures.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../scripts/run.mjs";
import { callscope, fixture, report } from "../support/command";
import { expect, scratch } from "../support/page";
import { test as base, tool } from "./installed";

const test = base.extend({
  library: async ({ project }, use) => {
    const importer = project.write("importer.js", 'export * from "callscope";');
    await use(await import(pathToFileURL(importer).href));
  },
});

const [SOLVER, FOLDED, DATABASE] = ["solver.xml", "solver.folded", "synthetic-v4"].map(fixture);
const totals = async (experiment) => (await experiment.report()).metrics.map(({ total }) => total);
const names = ({ rows }) => rows.map(({ name }) => name);
const bytesOf = (text) => new TextEncoder().encode(text);

test("a path that is given twice is two runs", async ({ library }) => {
  const inputs = [FOLDED, bytesOf("main 1\n"), FOLDED];
  const experiment = await library.open(inputs, { compare: true });
  expect((await experiment.report()).runs).toHaveLength(3);
});

test("it reports, finds and exports", async ({ library }) => {
  expect(Object.keys(library).sort()).toEqual(["Loader", "Session", "init", "open"]);
  const experiment = await library.open(SOLVER);
  const { rows, sources } = await experiment.report({ stats: true });
  expect(sources).toBe(2);
  expect(rows.find(({ name }) => name === "solve").values["CPUTIME (sec)"]).toMatchObject({
    inclusive: 97,
    exclusive: 61,
    stats: { n: 2, mean: 48.5 },
  });
  const first = (await experiment.findings()).findings.find(({ kind }) => kind === "hot-spot");
  expect(first).toMatchObject({ kind: "hot-spot", function: "solve", gain: { value: 61 } });
  const ofCopies = await experiment.findings({ metric: "GXCOPY:H2D (B)" });
  expect(ofCopies.findings.find(({ gain }) => gain).gain.metric).toBe("GXCOPY:H2D (B)");
  const inFirstView = await experiment.findings({ state: first.state });
  expect(inFirstView.findings[1].gain.metric).toBe("CPUTIME (sec)");
  expect(experiment.session).toBeInstanceOf(library.Session);

  const stacks = await (await library.open(FOLDED)).export("folded");
  const lines = (bytes) => Buffer.from(bytes).toString().trim().split("\n").sort();
  expect(lines(stacks)).toEqual(lines(readFileSync(FOLDED)));

  experiment[Symbol.dispose]();
  experiment.free();
  await expect(experiment.report()).rejects.toThrow("was freed");
});

test("it takes paths, addresses, files and bytes, in their order", async ({ library, hosts }) => {
  const host = await hosts.faulty(fixture(""), () => false);
  const inMemory = ["meta.db", "profile.db", "cct.db"].map((name) => ({
    path: `database/${name}`,
    content: readFileSync(join(DATABASE, name)),
  }));
  const [{ total }] = JSON.parse(readFileSync(join(DATABASE, "expected.json"), "utf8")).metrics;
  for (const input of [DATABASE, pathToFileURL(DATABASE), `${host}synthetic-v4/`, inMemory]) {
    expect(await totals(await library.open(input))).toContain(total);
  }
  const inputs = [
    new File(["main 1\n"], "run.folded"),
    scratch("disk.folded", "main 2\n"),
    new URL(`${host}solver.folded`),
    new File(["main 3\n"], "run.folded"),
    bytesOf("main 4\n"),
    new Blob(["main 5\n"]),
  ];
  expect(await totals(await library.open(inputs, { compare: true }))).toEqual([1, 2, 100, 3, 4, 5]);
  expect(await totals(await library.open(inputs))).toEqual([115]);
  const link = `${host}#url=solver.folded`;
  expect(await totals(await library.open([], { state: link }))).toEqual([100]);
});

test("calls agree with the command, whatever came before them", async ({ library }) => {
  const inputs = [FOLDED, scratch("other.folded", "main;solve;kernel 80\nmain;pack 1\n")];
  const experiment = await library.open(inputs, { hide: ["exchange"] });
  const [{ state }] = (await experiment.findings()).findings;
  const cases = [
    [{ compare: true, prune: 15 }, "--compare", "--prune", "15"],
    [{}],
    [{ derive: ["twice=2*samples"], depth: 1 }, "--derive", "twice=2*samples", "--depth", "1"],
    [{ view: "bottom-up", stats: true }, "--view", "bottom-up", "--stats"],
    [{ query: "main > pack" }, "--query", "main > pack"],
    [{ hotPath: true }, "--hot-path"],
    [{}],
  ];
  const results = await Promise.all(cases.map(([options]) => experiment.report(options)));
  for (const [index, [, ...flags]] of cases.entries()) {
    expect(results[index], `${flags}`).toEqual(report(...inputs, "--hide", "exchange", ...flags));
  }
  expect(await experiment.report({ state })).toEqual(report(...inputs, "--state", state));
  expect(names(results[1])).not.toContain("exchange");
  expect(names(await experiment.report({ hide: undefined }))).toContain("exchange");
  const printed = callscope("findings", ...inputs, "--hide", "exchange", "--format", "json");
  expect(await experiment.findings()).toEqual(JSON.parse(printed.stdout));
});

test("a state of the experiment has its transforms once", async ({ library }) => {
  // After the filter, `small` has all the cost, so a second filter would leave nothing.
  const stacks = bytesOf("main;large 90\nmain;small 10\n");
  const experiment = await library.open(stacks, { query: "main > * [inclusive < 20%]" });
  const first = await experiment.report();
  expect(first.metrics[0].total).toBe(10);
  expect(await experiment.report({ state: experiment.session.state() })).toEqual(first);
  const state = (await library.open(stacks)).session.state();
  expect((await experiment.report({ state })).metrics[0].total).toBe(10);
});

test("a call has the options that it was made with", async ({ library }) => {
  const [experiment, options] = [await library.open(FOLDED), { depth: 0 }];
  const pending = experiment.report(options);
  options.depth = 9;
  expect(names(await pending)).toEqual(["<total>"]);
});

test("no file stays open after free, or after a failure", async ({ library }) => {
  const openCount = () => readdirSync("/dev/fd").length;
  const noProfile = scratch("zeros.bin", new Uint8Array(9));
  await library.init();
  const before = openCount();
  for (let round = 0; round < 5; round++) {
    const experiment = await library.open([FOLDED, DATABASE]);
    experiment.free();
    experiment.free();
    await expect(library.open(FOLDED, { metric: "nope" })).rejects.toThrow("nope");
    await expect(library.open(noProfile)).rejects.toThrow("zeros.bin");
  }
  expect(openCount()).toBeLessThanOrEqual(before);
});

test("it judges a regression", async ({ library }) => {
  const runs = ["main;solve 400\nmain 600\n", "main;solve 700\nmain 600\n"].map(bytesOf);
  const experiment = await library.open(runs);
  expect(await experiment.findings({ failAbove: 10 })).toMatchObject({
    growth_percent: 30,
    regression: expect.stringContaining("30.0% is above the limit of 10%"),
  });
  expect(await experiment.findings({ failAbove: 40 })).not.toHaveProperty("regression");
});

test("it rejects with a message, and keeps notices", async ({ library }) => {
  const { open } = library;
  await expect(open("nowhere")).rejects.toThrow("nowhere: there is no such file or folder");
  await expect(open([])).rejects.toThrow("Name a profile");
  await expect(open(42)).rejects.toThrow("Input 1 must be");
  await expect(open(SOLVER, { hot_path: true })).rejects.toThrow('no option "hot_path"');
  await expect(open(SOLVER, { prune: -1 })).rejects.toThrow("must be a percent");
  await expect(open(SOLVER, { prune: "5" })).rejects.toThrow("prune must be of type number");
  await expect(open(SOLVER, { hide: "main" })).rejects.toThrow("hide must be of type string[]");
  await expect(open(SOLVER, { derive: [2] })).rejects.toThrow("derive must be of type string[]");
  await expect(open(SOLVER, { metric: "nope" })).rejects.toThrow('There is no metric "nope"');

  const experiment = await open([FOLDED, new File([new Uint8Array(9)], "zeros.bin")]);
  expect(experiment.notices.join()).toContain("zeros.bin");
  await expect(experiment.report({ view: "sideways" })).rejects.toThrow("sideways");
  await expect(experiment.report({ derive: ["x=1+"] })).rejects.toThrow("derive x");
  await expect(experiment.export("svg", { depth: 1 })).rejects.toThrow("only with csv");
  expect(await totals(experiment)).toEqual([100]);
});

test("Loader and Session work on their own", async ({ library: { init, Loader } }) => {
  await init();
  const bytes = readFileSync(FOLDED);
  const read = (start, length) => bytes.subarray(start, start + length);
  const file = { path: "run.folded", chosen: true, size: bytes.length, request: () => true, read };
  const session = new Loader([file], [], false).step();
  while (session.work() !== "idle");
  expect(session.totals()).toEqual([["samples", 100]]);
  expect(session.lines(0, 3).map(({ name }) => name)).toEqual(["<total>", "main", "solve"]);
});

test("the package has one wasm, and its files can still be named", ({ project }) => {
  const { resolve } = createRequire(join(project.folder, "any.js"));
  for (const path of ["package.json", "dist/index.html", "bin/callscope.js"]) {
    expect(resolve(`callscope/${path}`)).toContain(path);
  }
  const files = readdirSync(join(project.folder, "node_modules/callscope"), { recursive: true });
  expect(files.filter((path) => path.endsWith(".wasm"))).toHaveLength(1);
});

test("its types pass a strict check, for Node and for browsers", ({ project }) => {
  project.write(
    "typed.ts",
    `import { type HostFile, init, Loader, open, type Row, type Session } from "callscope";
    using experiment = await open(["a", new URL("file:///b"), new Blob([])], { compare: true });
    const rows: Row[] = (await experiment.report({ view: "flat" })).rows;
    const cost: number | null | undefined = rows[0]?.values.time?.inclusive;
    new Blob([await experiment.export("svg")]);
    // @ts-expect-error
    await experiment.report({ view: "sideways" });
    // @ts-expect-error
    await experiment.export("gif");
    await init();
    const files: HostFile[] = [];
    const session: Session | undefined = new Loader(files, [], false).step();`,
  );
  const check = (...flags) =>
    tool(project.folder, "tsc", "typed.ts", "--strict", "--noEmit", "--target", "es2022", ...flags);
  const ofNode = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  check("--module", "nodenext", "--lib", "es2022", ...ofNode);
  check("--module", "esnext", "--moduleResolution", "bundler", "--lib", "es2022,dom");
});
