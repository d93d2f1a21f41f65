// Where the time went: categories, POP's efficiencies, groups of ranks, and the report.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { callscope, corpus, fixture, report } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { fn, planted } from "../support/planted";
import { folder, perfScript } from "../support/recordings";
import { succeeds } from "../support/sites";

const summary = (...args) => JSON.parse(callscope("summary", ...args, "--format", "json").stdout);
const near = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, own]) => [key, expect.closeTo(own, 6)]));
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** A reader of its own: for each rank, its first thread's samples outside MPI, and all of them. */
function samplesOf(run) {
  return readdirSync(run).map((name) => {
    const samples = readFileSync(join(run, name), "utf8").trim().split("\n\n");
    const thread = (sample) => Number(sample.split(/\s+/)[1]);
    const first = Math.min(...samples.map(thread));
    const own = samples.filter((sample) => thread(sample) === first);
    const inMpi = / P?MPI_|\/(libmpi\.|libopen-|libpmix|mca_)/;
    return [own.filter((sample) => !inMpi.test(sample)).length, own.length];
  });
}

for (const name of ["before-np2", "before-np4", "after-np4", "before-np2x2threads"]) {
  test(`the efficiencies of ${name} are those of the definitions`, () => {
    const ranks = samplesOf(corpus(`recordings/mpi/${name}`));
    const useful = ranks.map(([outside]) => outside);
    const [most, longest] = [Math.max(...useful), Math.max(...ranks.map(([, all]) => all))];
    const [run] = summary(corpus(`recordings/mpi/${name}`)).runs;
    const [load_balance, communication] = [mean(useful) / most, most / longest];
    const parallel = mean(useful) / longest;
    expect(run.efficiency).toMatchObject(near({ parallel, load_balance, communication }));
    expect(run.cautions.join()).toContain("on their cores for only");
  });
}

const PROGRAM = [
  fn(
    "main",
    0,
    fn("solve", [10, 10, 10, 50], fn("malloc", 0, fn("memset", 5))),
    fn("save_state", [10, 0, 0, 0]),
    fn("exchange", 0, fn("MPI_Wait", [30, 40, 40, 0], fn("write", 5))),
  ),
];

test("all below MPI is MPI, and the user's rules come first", () => {
  const path = planted("app", PROGRAM);
  const [run] = summary(path).runs;
  expect(run).toMatchObject({ ranks: 4, threads: 4, elapsed_seconds: 60 });
  expect(run.elapsed_is_lower_bound).toBe(true);
  expect(run.shares).toEqual(near({ compute: 90 / 240, mpi: 130 / 240, memory: 20 / 240 }));
  const own = summary(path, "--category", "io=save_*", "--category", "compute=malloc").runs[0];
  expect(own.shares).toEqual(near({ compute: 100 / 240, mpi: 130 / 240, io: 10 / 240 }));
  expect(callscope("summary", path, "--category", "disk=x").stderr).toContain("compute, mpi");
  const { rows } = report(path, "--query", "* [category = memory]");
  expect(rows[0].values["CPUTIME (sec)"].inclusive).toBe(20);
});

test("a function has its own efficiencies, and runs stand side by side", () => {
  const [solve] = summary(planted("app", PROGRAM), "--function", "solve").runs;
  expect(solve.efficiency).toMatchObject(near({ load_balance: 25 / 55, communication: 1 }));
  const even = planted("even", [fn("main", 30, fn("MPI_Wait", 10))]);
  const { runs } = summary(planted("app", PROGRAM), even, "--compare");
  expect(runs.map((own) => own.efficiency.parallel)).toEqual([expect.closeTo(27.5 / 60), 0.75]);
});

test("a thread that is done is idle, and threads have factors of their own", () => {
  const threads = [
    ["app 7/7", "work", 60],
    ["app 7/8", "work", 30],
    ["app 7/8", "GOMP_barrier", 10],
  ];
  const [run] = summary(scratch("a.perf", perfScript(threads))).runs;
  expect(run.shares).toEqual(near({ compute: 0.75, openmp: 1 / 12, idle: 1 / 6 }));
  expect(run.efficiency.threads).toEqual(
    near({ parallel: 0.75, load_balance: 0.75, communication: 1 }),
  );
});

test("what can't be known is null", () => {
  const [run] = summary(scratch("np8", "main 10\n"), "--labels", "np{ranks}").runs;
  expect(run).toMatchObject({ ranks: 8, threads: null, elapsed_seconds: null });
  const [pooled] = summary(corpus("more/cali-spot-64-ranks")).runs;
  expect([run.efficiency.parallel, pooled.efficiency.parallel]).toEqual([null, null]);
});

test("ranks that behave alike are grouped", () => {
  const cost = (rank) => (rank === 63 ? 30 : 10 + (rank % 5) / 10);
  const ranks = Array.from({ length: 64 }, (_, rank) => rank);
  const main = fn(
    "main",
    0,
    fn("solve", ranks.map(cost)),
    fn(
      "log",
      ranks.map((own) => (own ? 0 : 2)),
    ),
  );
  const path = planted("app", [main], 64);
  expect(succeeds("summary", path).stdout).toContain("rank 0; ranks 1 to 62; rank 63.");
  expect(summary(path).map.groups[2]).toMatchObject({ ranges: [[63, 63]], costs: [30, 0] });
});

test("slow ranks that share a node are the first finding", () => {
  const rank = (number) => {
    const count = number < 4 ? 300 : 500;
    const threads = ["flux", "relax"].map((name) => ["app 7", name, count]);
    const waiting = ["app 7", "MPI_Barrier", 1001 - 2 * count];
    const header = `# hostname : n${number >> 1}\n`;
    return [`rank${number}.perf`, header + perfScript([...threads, waiting])];
  };
  const run = folder("run", Object.fromEntries([0, 1, 2, 3, 4, 5].map(rank)));
  const { findings } = JSON.parse(callscope("findings", run, "--format", "json").stdout);
  expect(findings[0].message).toContain(
    "Ranks 4, 5 work 1.67 times as long as the others, and share node n2",
  );
  expect(findings.filter((own) => own.part_of === null).map(({ kind }) => kind)).toEqual([
    "slow-ranks",
  ]);
});

test("a report has the summary and the findings, and names stay text", () => {
  const path = planted("app", [fn("main", 1, fn("<script>[x](y)", 9))]);
  const [html, markdown] = ["html", "markdown"].map(
    (own) => succeeds("summary", path, "--format", own).stdout,
  );
  expect(html).toContain("compute 100.0%");
  expect(html).toContain("&#60;script&#62;[x](y) has 90.0%");
  expect(html).not.toContain("<script");
  expect(markdown).toContain("## \\<script\\>\\[x\\](y) has 90.0%");
});

test("a summary says what limits it: lost files, an unused rule, a function, sleeping threads", () => {
  const files = { "rank0.folded": "main;é 5\nmain;MPI_Wait 5\n", "rank1.folded": "main;é 10\n" };
  const whole = folder("café", files);
  expect(summary(whole).runs[0].cautions).toEqual([]);
  expect(succeeds("summary", whole, "--format", "markdown").stdout).toContain("# café");
  const lacking = folder("lacking", { ...files, "rank2.folded": "" });
  expect(summary(lacking).runs[0].cautions.join()).toContain("missing or damaged");
  expect(summary(whole, "--category", "io=save_*", "--category", "io=é").runs[0].cautions).toEqual([
    "The rule io=save_* applies to no function.",
  ]);
  expect(succeeds("summary", whole, "--function", "é").stdout).not.toMatch(/The run|No call/);
});

test("the threads of one process have a map, and the gain of waiting is that of its cause", () => {
  const threads = [
    ["app 7/8", "work._omp_fn.0", 900],
    ["app 7/7", "work._omp_fn.0", 300],
    ["app 7/7", "GOMP_barrier", 200],
  ];
  const path = scratch("a.perf", perfScript(threads));
  expect(summary(path).map.groups.map(({ ranges }) => ranges)).toEqual([[[7, 7]], [[8, 8]]]);
  const [first] = JSON.parse(callscope("findings", path, "--format", "json").stdout).findings;
  expect(first).toMatchObject({ kind: "waiting", gain: { percent: expect.closeTo(100 / 3, 1) } });
});

test("ranks at a fixed distance are named by it", () => {
  const costs = Array.from({ length: 64 }, (_, rank) => (rank % 8 === 3 ? 30 : 10));
  const { stdout } = succeeds("summary", planted("app", [fn("solve", costs)], 64));
  expect(stdout).toContain("Ranks 3 to 59 in steps of 8 work 3.00 times as long");
});

test("a trace that covers little of the run doesn't give the elapsed time", () => {
  const database = fixture("synthetic-v4");
  const { metrics, rows } = report(database, "--stats", "--depth", "0");
  const longest = rows[0].values[metrics[0].name].stats.max / 1e6;
  expect(summary(database).runs[0]).toMatchObject({
    elapsed_seconds: expect.closeTo(longest, 6),
    elapsed_is_lower_bound: true,
  });
});
