// `findings --fail-above` passes only what it has judged.

import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { callscope, corpus, fixture, program } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder, perfScript, rankFiles } from "../support/recordings";

function gate(...args) {
  const flags = ["--fail-above", "5", "--format", "json"];
  const { status, stdout, stderr } = callscope("findings", ...args, ...flags);
  return { status, stderr, ...(stdout && JSON.parse(stdout)) };
}

function expectError(cause, ...args) {
  expect(gate(...args)).toEqual({ status: 1, stderr: expect.stringMatching(cause) });
}

const run = (name, costs, pathOf) => folder(name, rankFiles(costs, pathOf));
const messages = ({ findings }, kind) =>
  findings.filter((finding) => finding.kind === kind).map(({ message }) => message);

test("a run equals itself, and logs beside its files don't matter", () => {
  const before = corpus("recordings/mpi/before-np4");
  expect(gate(before, before)).toMatchObject({ status: 0, growth_percent: 0 });
  const logged = folder("logged", { ...rankFiles([1, 2]), "slurm-7.out": "done\n", "job.err": "" });
  expect(gate(logged, logged).status).toBe(0);
});

test("the arguments' order holds, whatever the rank counts", () => {
  const [eight, four] = [run("eight", Array(8).fill(10)), run("four", Array(4).fill(200))];
  expect(gate(eight, four)).toMatchObject({ status: 3, growth_percent: 900 });
  expect(gate(four, eight)).toMatchObject({ status: 0, growth_percent: -90 });
  // Twice the cost on twice the ranks would be perfect weak scaling, but nobody said so.
  const doubled = run("doubled", Array(8).fill(200));
  expect(gate(four, doubled)).toMatchObject({ status: 3, growth_percent: 100 });
  expect(gate(doubled, four, "--scaling", "weak")).toMatchObject({ status: 0, growth_percent: 0 });
});

test("each run is judged against the baseline", () => {
  const runs = Object.entries({ a: [50, 50], b: [90, 50], c: [50, 20] }).map(([name, costs]) =>
    scratch(name, `main;solve ${costs[0]}\nmain;print ${costs[1]}\n`),
  );
  const judged = gate(...runs);
  expect(judged).toMatchObject({ status: 3, growth_percent: 40 });
  expect(messages(judged, "regression")).toEqual([expect.stringMatching(/^solve .*40 more in b/)]);
  expect(messages(judged, "improvement")).toEqual([
    "The total fell by 30.0% from a to c.",
    expect.stringMatching(/^print costs 30 less in c than in a/),
  ]);
  const hot = gate(...runs, "--metric", "b: samples").findings.find(
    (own) => own.kind === "hot-spot",
  );
  expect(hot).toMatchObject({ function: "solve", gain: { value: 90 } });
});

test("--gate total lets one function grow while the total doesn't", () => {
  const runs = [scratch("a", "x 50\ny 50\n"), scratch("b", "x 70\ny 30\n")];
  expect(gate(...runs)).toMatchObject({ status: 3, stderr: expect.stringContaining("in x") });
  expect(gate(...runs, "--gate", "any").status).toBe(3);
  expect(gate(...runs, "--gate", "total").status).toBe(0);
  expect(callscope("findings", ...runs, "--gate", "total").status).toBe(1);
});

test("a closed pipe doesn't change the verdict", () => {
  const runs = [scratch("a", "x 50\n"), scratch("b", "x 70\n")];
  const script = '"$@" | true; exit "$PIPESTATUS"';
  const args = ["-c", script, "bash", program(), "findings", ...runs, "--fail-above", "5"];
  expect(spawnSync("bash", args).status).toBe(3);
});

test("an input or a rank that is skipped, damaged or missing is an error", () => {
  const before = run("before", [10, 10, 10]);
  const broken = (name, content) =>
    folder(name, { ...rankFiles([10, 10]), "rank2.folded": content });
  expectError(/rank2.folded: the file is empty/, before, broken("empty", ""));
  expectError(/rank2.folded: this is not a profile/, before, broken("garbled", "Killed\n"));
  expectError(/rank2.folded: line 2 was skipped/, before, broken("cut", "main;work 1\nmain;wo"));
  expectError(
    /nothing: there is no profile/,
    fixture("synthetic-v4"),
    fixture("synthetic-v4"),
    folder("nothing", { log: "x" }),
  );
  const gap = run("gap", [10, 10, 10]);
  rmSync(`${gap}/rank1.folded`);
  expectError(/gap lacks rank 1/, before, gap);
  const labelled = [run("a/np3", [10, 10, 10]), run("b/np3", [10, 10])];
  expectError(/b lacks rank 2/, ...labelled, "--labels", "np{ranks}/rank{rank}.folded");
  expectError(/needs two runs, and before is one/, before);
});

test("a perf file that is cut short is an error, and one without its last blank line is not", () => {
  const whole = readFileSync(corpus("recordings/mpi/before-np2/rank1.perf"), "utf8");
  const before = scratch("before.perf", whole);
  const heading = whole.indexOf("\n\n", whole.length / 2) + 2;
  const frames = whole.indexOf("\n", heading) + 1;
  for (const end of [heading + 9, frames, whole.indexOf("\n", frames) + 1, frames + 22]) {
    expectError(
      /after.perf: (it is cut short|line \d+ was skipped)/,
      before,
      scratch("after.perf", whole.slice(0, end)),
    );
  }
  expect(gate(before, scratch("after.perf", whole.trimEnd())).status).toBe(0);
});

test("unlike units or leading metrics are an error, unless a common metric is named", () => {
  const samples = (event) => perfScript([["app 1", "work", 9]], { event });
  const [timed, cycles] = [samples("10000000 cpu-clock"), samples("5000 cycles")];
  const before = scratch("before", timed);
  expectError(
    /cpu-clock in ns, but counted measures cpu-clock in samples\./,
    before,
    scratch("counted", samples("cpu-clock")),
  );
  const both = scratch("both", cycles + timed);
  expectError(/before measures cpu-clock in ns, but both measures cycles/, before, both);
  expect(gate(before, both, "--metric", "cpu-clock").status).toBe(0);
  expectError(/measures cycles/, before, before, scratch("last", cycles));
  const pair = (name, second) => folder(name, { "rank0.perf": timed, "rank1.perf": second });
  expectError(/rank1.perf of mixed doesn't measure/, pair("alike", timed), pair("mixed", cycles));
});

test("folders whose files may be repeats must have equally many", () => {
  const repeats = (name, costs) => run(name, costs, (index) => `run${index + 1}.folded`);
  const five = repeats("five", Array(5).fill(10));
  expectError(/five has 5 files and three has 3/, five, repeats("three", Array(3).fill(15)));
  expectError(/five has 5 files/, five, scratch("one.folded", "main;work 30\n"));
  expect(gate(five, repeats("slow", Array(5).fill(15)))).toMatchObject({
    status: 3,
    growth_percent: 50,
  });
  const xml = readFileSync(fixture("solver.xml"));
  const databases = (name, count) =>
    folder(
      name,
      Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}/experiment.xml`, xml])),
    );
  expectError(/a holds 3 runs and b holds 2/, databases("a", 3), databases("b", 2));
});

test("a rank that is there twice, packed and not, is an error", () => {
  const files = rankFiles([10, 10]);
  const twice = folder("twice", { ...files, "rank0.folded.gz": gzipSync(files["rank0.folded"]) });
  expectError(/twice has two files of one rank/, twice, run("after", [15, 15]));
  expect(callscope("report", twice).stderr).toContain("several files for one rank");
});

test("the gate says so if ranks differ in number, or the baseline may surprise", () => {
  const [before, after] = [run("study/before", [10, 10]), run("study/after", [15, 15])];
  expect(gate(before, after).stderr).not.toMatch(/baseline|differ/);
  expect(gate(before, run("fewer", [10])).stderr).toContain("before has 2, and fewer has 1");
  expect(gate(after, before).stderr).toContain("are judged, is after.");
  expect(gate(scratch("study")).stderr).toContain("are judged, is before.");
});

test("a link doesn't change the arguments' order, unless it was made with another", () => {
  const [fresh, old] = [run("new", [10, 10]), run("old", [15, 15])];
  const { state } = gate(fresh, old).findings[0];
  expect(gate(fresh, old, "--state", state)).toMatchObject({ status: 3, growth_percent: 50 });
});
