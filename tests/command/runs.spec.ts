// How the command makes runs of files, and ranks of threads.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { callscope, corpus, report } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder, perfScript, rankFiles } from "../support/recordings";

const runsOf = (...args) =>
  report(...args, "--depth", "0").runs.map(({ name, ranks }) => `${name}: ${ranks}`);
const rootOf = (...args) => report(...args, "--depth", "0").rows[0].values;
const lossOf = (...args) => rootOf(...args)["scaling loss"].inclusive;
const statsOf = (...args) => Object.values(rootOf(...args, "--stats"))[0].stats;
const findingsOf = (...args) =>
  JSON.parse(callscope("findings", ...args, "--format", "json").stdout).findings;
const mpi = (name) => corpus(`recordings/mpi/${name}`);

const study = () =>
  folder("study", {
    ...rankFiles([100], (rank) => `np1/rank${rank}.folded`),
    ...rankFiles([55, 55], (rank) => `np2/rank${rank}.folded`),
    ...rankFiles(Array(10).fill(20), (rank) => `np10/rank${rank}.folded`),
  });

test("a folder of ranks is one run, whose helper threads are no ranks", () => {
  // The recordings' README has these values.
  expect(runsOf(mpi("before-np4"))).toEqual(["before-np4: 4"]);
  expect(statsOf(mpi("before-np4"))).toMatchObject({ n: 4 });
  const findings = findingsOf(mpi("before-np4"));
  expect(findings.map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/^sweep.* uneven over 4 ranks: .* 2\.05 times the mean, on rank 3\.$/),
  );
  expect(JSON.stringify(findings.map(({ evidence }) => evidence))).not.toMatch(/thread|source/);
  expect(lossOf(mpi("before-np4"), mpi("before-np2"), "--scaling", "strong")).toBeCloseTo(27.6, 1);
  expect(runsOf(mpi("before-np2x2threads"))).toEqual(["before-np2x2threads: 2"]);
});

for (const pathOf of [
  (rank) => `perf.data.${rank}.txt`,
  (rank) => `r0${rank}/out.folded`,
  (rank) => `node${rank >> 1}/rank${rank}.folded`,
]) {
  test(`ranks come from names such as ${pathOf(3)}`, () => {
    const run = folder("run", rankFiles([1000, 1000, 1000, 5000], pathOf));
    expect(runsOf(run)).toEqual(["run: 4"]);
    expect(report(run).notices).toEqual([]);
    const imbalance = findingsOf(run).find(({ kind }) => kind === "imbalance");
    expect(imbalance.message).toContain("2.50 times the mean, on rank 3.");
  });
}

test("the files of one rank's threads are that rank", () => {
  const pathOf = (index) => `rank${index >> 1}.thread${index & 1}.folded`;
  const run = folder("run", rankFiles([1, 2, 3, 4], pathOf));
  expect(statsOf(run)).toMatchObject({ n: 2, min: 3, max: 7 });
});

test("ranks come from process ids, and the launcher is none", () => {
  const threads = [
    ["mpirun 10/10", "spawn", 20],
    ["app 11/11", "work", 100],
    ["app 11/13", "poll", 1],
    ["app 12/12", "work", 300],
  ];
  const file = scratch("all.perf", perfScript(threads));
  const { runs, metrics, notices } = report(file, "--stats");
  expect([runs[0].ranks, metrics[0].total, notices]).toEqual([2, 4.21e9, []]);
  expect(statsOf(file)).toMatchObject({ n: 2, min: 1.01e9, max: 3e9 });
});

test("files that don't say their rank are marked as a guess, and a gap is named", () => {
  const unnamed = folder("unnamed", { "a.folded": "main 1\n", "b.folded": "main 2\n" });
  expect(report(unnamed).notices).toEqual([expect.stringContaining("2 files are taken for")]);
  const run = folder("run", rankFiles([1, 1, 1, 1]));
  rmSync(`${run}/rank2.folded`);
  expect(report(run).notices).toEqual(["run lacks rank 2."]);
});

test("a lone argument's subfolders are runs, in natural order, and so are an archive's", () => {
  const expected = ["np1: 1", "np2: 2", "np10: 10"];
  expect(runsOf(study(), "--compare")).toEqual(expected);
  spawnSync("tar", ["czf", scratch("study.tar.gz"), "-C", scratch(""), "study"]);
  expect(runsOf(scratch("study.tar.gz"), "--compare")).toEqual(expected);
  expect(runsOf(scratch("study/np2"), "--compare")).toEqual(["rank0.folded: 1", "rank1.folded: 1"]);
  const pooled = report(study());
  expect([pooled.runs[0].ranks, pooled.metrics[0].total]).toEqual([13, 410]);
  expect(pooled.notices).toEqual([expect.stringContaining("3 runs are added up as one")]);
});

test("arguments keep their order, unless scaling orders them by their ranks", () => {
  const [large, small] = [`${study()}/np10`, `${study()}/np2`];
  expect(runsOf(large, small, "--compare")).toEqual(["np10: 10", "np2: 2"]);
  expect(runsOf(large, small, "--scaling", "strong")).toEqual(["np2: 2", "np10: 10"]);
  expect(lossOf(large, small, "--scaling", "strong")).toBeCloseTo((100 * (200 - 110)) / 200, 9);
  const globbed = [small, large].flatMap((run) => readdirSync(run).map((own) => `${run}/${own}`));
  expect(runsOf(...globbed, "--scaling", "weak")).toEqual(["np2: 2", "np10: 10"]);
  expect(report(small, "--scaling", "weak").notices.join()).toContain("needs two runs");
});

test("namesakes are called by their folders, and before is the baseline", () => {
  const both = folder("both", { "after/prof.folded": "f 13\n", "before/prof.folded": "f 10\n" });
  expect(runsOf(both, "--compare")).toEqual(["before: 1", "after: 1"]);
  const files = [`${both}/before/prof.folded`, `${both}/after/prof.folded`, "--compare"];
  // The first release called these runs so, and saved formulas still do.
  const formula = "gap={prof.folded #2: samples} - {before: samples}";
  expect(rootOf(...files, "--derive", formula).gap.inclusive).toBe(3);
  expect(callscope("report", ...files, "--metric", "prof.folded: samples").status).toBe(0);
});

test("a template gives labels, ranks and runs, and --where keeps some", () => {
  const files = {};
  for (const [name, cost] of Object.entries({ "2_gcc": 1, "4_gcc": 2, "4_icx": 3 })) {
    const pathOf = (rank) => `job_${name}_x${rank}.folded`;
    Object.assign(files, rankFiles(Array(Number(name[0])).fill(cost), pathOf));
  }
  const args = [folder("flat", files), "--labels", "job_{ranks}_{cc}_x{rank}.folded"];
  const { runs, metrics } = report(...args, "--compare");
  expect(runs.map(({ ranks, labels, repeats }) => [ranks, labels, repeats])).toEqual([
    [2, { ranks: "2", cc: "gcc" }, 1],
    [4, { ranks: "4", cc: "gcc" }, 1],
    [4, { ranks: "4", cc: "icx" }, 1],
  ]);
  expect(metrics.map(({ total }) => total)).toEqual([2, 8, 12]);
  const totals = (...conditions) =>
    report(...args, "--compare", ...conditions.flatMap((own) => ["--where", own])).metrics.map(
      ({ total }) => total,
    );
  expect(totals("cc=gcc")).toEqual([2, 8]);
  expect(totals("cc=gcc", "cc=icx", "ranks=04")).toEqual([8, 12]);
  expect(runsOf(study(), "--where", "ranks=2")).toEqual(["np2: 2"]);
  for (const [flags, message] of [
    [["--where", "cc=nvc"], "cc is: gcc, icx"],
    [["--where", "size=1"], "No run has the label size"],
    [["--where", "cc"], "needs a label and a value"],
    [["--labels", "np{ranks}.perf"], "fits the end of no path"],
    [["--labels", "np{ranks"], "a brace without its partner"],
  ]) {
    const { status, stderr } = callscope("report", ...args, ...flags);
    expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  }
});

test("a label counts the ranks of a file that has only sums", () => {
  const sums = folder("sums", { "np16.folded": "main 400\n", "np4.folded": "main 80\n" });
  const args = [sums, "--labels", "np{ranks}.folded", "--scaling", "weak"];
  expect(runsOf(...args)).toEqual(["np4.folded: 4", "np16.folded: 16"]);
  expect(lossOf(...args)).toBeCloseTo((100 * (25 - 20)) / 25, 9);
});

test("runs on one rank scale by their working threads", () => {
  const run = (count, samples) => {
    const workers = Array.from({ length: count }, (_, id) => [`app ${id + 1}`, "work", samples]);
    return scratch(`t${count}.perf`, perfScript([...workers, ["app 99", "poll", 1]]));
  };
  const args = [run(4, 100), run(2, 80), "--scaling", "weak"];
  expect(lossOf(...args)).toBeCloseTo((100 * (401 / 4 - 161 / 2)) / (401 / 4), 9);
  expect(report(...args).notices).toEqual([expect.stringContaining("working threads")]);
});

test("metrics whose units can't be converted stay two", () => {
  const timed = scratch("a.perf", perfScript([["app 1", "work", 2]]));
  const counted = scratch("b.perf", perfScript([["app 1", "work", 3]], { event: "cpu-clock" }));
  const { metrics, notices } = report(timed, counted, "--stats");
  expect(metrics).toMatchObject([
    { name: "cpu-clock (ns)", total: 2e7 },
    { name: "cpu-clock (samples)", total: 3 },
  ]);
  expect(notices).toEqual([expect.stringContaining("can't be converted")]);
});

test("a published study keeps its runs, and none of those that --where leaves out", async ({
  page,
  viewer,
}) => {
  const files = rankFiles([1, 2], (rank) => `v1/np2/rank${rank}.folded.gz`);
  for (const path of Object.keys(files)) files[path] = gzipSync(files[path]);
  const all = folder("all", {
    ...files,
    ...rankFiles([5, 5, 5], (rank) => `v1/np3/rank${rank}.folded`),
    ...rankFiles([7, 7], (rank) => `secret/np2/rank${rank}.folded`),
  });
  const flags = ["--labels", "{version}/np{ranks}/rank{rank}.folded", "--where", "version=v1"];
  const runs = ["v1/np2", "v1/np3", "secret/np2"].map((run) => `${all}/${run}`);
  const { status, stdout, stderr } = callscope(
    "publish",
    ...runs,
    ...flags,
    "--out",
    scratch("site"),
  );
  expect(status, stderr).toBe(0);
  const data = scratch(`site/${/url=(\S+)/.exec(stdout)[1]}`);
  expect(readdirSync(data)).toEqual(["callscope.json", "v1"]);
  expect(readFileSync(`${data}/callscope.json`, "utf8")).not.toMatch(/secret|all\//);

  await page.route("**/published/**", (route) =>
    route.fulfill({ path: `${data}/${route.request().url().split("/published/")[1]}` }),
  );
  await viewer.opens(() => page.goto(`${page.url().split("#")[0]}#url=published/`));
  await expect(viewer.row("work").locator(".cell").nth(2)).toHaveText("+12 400.0%");
  await viewer.press("Shift+I");
  await expect(page.getByRole("table", { name: "Runs" }).locator("tbody")).toHaveText([
    /from the names2?v12/,
    /from the names3?v13/,
  ]);
});

test("a transform that leaves a run without cost takes the scaling loss away, and says so", () => {
  const runs = folder("focused", { "np1/rank0.folded": "main;a 4\n", "np2/rank0.folded": "b 3\n" });
  const args = ["report", runs, "--scaling", "weak", "--query", "a"];
  const { status, stdout, stderr } = callscope(...args);
  expect(status, stderr).toBe(0);
  expect(stdout).not.toContain("scaling loss");
  expect(stderr).toContain("There is no scaling loss");
});
