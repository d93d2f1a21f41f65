// `export --to hpctoolkit`: a run as a database, with every rank's values and its trace.

import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { callscope, corpus, fixture, report } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder, perfScript } from "../support/recordings";
import { succeeds } from "../support/sites";

function exported(...args) {
  const out = scratch("out/database");
  return { out, ...succeeds("export", ...args, "--to", "hpctoolkit", "--out", out) };
}

const summary = (path) => JSON.parse(succeeds("summary", path, "--format", "json").stdout).runs[0];

/** Each context's values by its path. A database has entry points, which the input may lack. */
function byPath({ rows }) {
  const [path, all] = [[], {}];
  for (const { depth, kind, name, call_line, values } of rows) {
    path.splice(depth, path.length, kind === "entry" ? "" : `/${kind} ${name} ${call_line}`);
    const numbers = Object.values(values).flatMap((own) => [
      own.inclusive,
      own.exclusive,
      own.stats?.max ?? 0,
    ]);
    const known = all[path.join("")] ?? [];
    if (kind !== "entry") all[path.join("")] = numbers.map((own, at) => own + (known[at] ?? 0));
  }
  return Object.entries(all)
    .map(([key, own]) => `${key}: ${own.map((value) => value.toPrecision(8))}`)
    .sort();
}

for (const name of [
  "hpctoolkit/v4-loops-perf",
  "hpctoolkit/raw-small",
  "other/tau-cpi-mpi",
  "recordings/mpi/before-np2",
]) {
  test(`${name} keeps its values, its ranks and its elapsed time`, () => {
    const { out } = exported(corpus(name));
    expect(byPath(report(out, "--stats"))).toEqual(byPath(report(corpus(name), "--stats")));
    const { ranks, threads, elapsed_seconds } = summary(corpus(name));
    expect(summary(out)).toMatchObject({ ranks, threads, elapsed_seconds });
  });
}

test("sums stay sums, and are not taken for one rank", () => {
  const { out, stderr } = exported(corpus("more/cali-spot-64-ranks"));
  expect(stderr).toContain("only the sums");
  expect(stderr).toContain("such as its min and max");
  expect(summary(out)).toMatchObject({ ranks: 64, elapsed_seconds: null });
});

test("more files than a share are merged, and keep their ranks, their nodes and their gaps", () => {
  const ranks = Array.from({ length: 300 }, (_, rank) => rank).filter((rank) => rank !== 7);
  const file = (rank) =>
    `# hostname : n${Math.floor(rank / 20)}\n${perfScript([["app 5", "work", rank < 280 ? 20 : 400]])}`;
  const { out } = exported(
    folder("run", Object.fromEntries(ranks.map((own) => [`rank${own}.perf`, file(own)]))),
  );
  const { stdout, stderr } = succeeds("summary", out);
  expect(stdout).toContain("299 ranks");
  expect(stdout).toContain(
    "Ranks 280 to 299 work 20.00 times as long as the others, and share node 14.",
  );
  expect(stdout).toContain("missing or damaged");
  expect(stderr).toContain("had no file when the database was written: 7.");
  expect(readdirSync(dirname(out))).toEqual(["database"]);
});

test("a transform applies to every rank", () => {
  const run = folder("run", { "rank0.folded": "main;a;b 3\n", "rank1.folded": "main;a;b 5\n" });
  const { out, stderr } = exported(run, "--hide", "a");
  expect(stderr).toContain('the added row "all threads"');
  const { rows } = report(out, "--stats");
  expect(rows.map(({ name }) => name)).toEqual(["<total>", "all threads", "main", "b"]);
  expect(rows[3].values.samples.stats).toMatchObject({ n: 2, min: 3, max: 5 });
});

test("nothing is overwritten, and a failure leaves nothing", () => {
  const to = (out, ...args) => callscope("export", ...args, "--to", "hpctoolkit", "--out", out);
  const taken = folder("taken", { notes: "mine" });
  expect(to(taken, fixture("solver.xml")).stderr).toContain("exists already");
  expect(readdirSync(taken)).toEqual(["notes"]);
  const [out, runs] = [scratch("new/database"), [fixture("solver.xml"), fixture("synthetic-v4")]];
  expect(to(out, ...runs, "--compare").stderr).toContain("A database holds one run");
  expect(existsSync(dirname(out)) ? readdirSync(dirname(out)) : []).toEqual([]);
});

for (const name of [
  "more/cube-blast-64-ranks",
  "other/perf-iperf-pidtid",
  "other/perf-two-events",
  "other/pprof-go-cpu-labels",
  "other/speedscope-pyspy-threads",
]) {
  test(`${name} keeps its summary, and its findings on ranks and threads`, () => {
    const told = (path) => {
      const { name: _, cautions: __, ...numbers } = summary(path);
      const rounded = (_, own) => (typeof own === "number" ? own.toPrecision(6) : own);
      const uneven = succeeds("findings", path).stdout.match(/\S+ is uneven over \d+ \w+/g);
      return [JSON.parse(JSON.stringify(numbers, rounded)), uneven];
    };
    expect(told(exported(corpus(name)).out)).toEqual(told(corpus(name)));
  });
}

test("ranks that are counted off, and rules that are left out, are named", () => {
  const run = folder("run", { "left.folded": "main 3\n", "right.folded": "main 5\n" });
  const { stderr } = exported(run, "--category", "io=main");
  expect(stderr).toContain("counted off in the files' order");
  expect(stderr).toContain("The rules for categories are left out");
});
