// Each rule finds a planted fault, and is silent on a like profile without it.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { callscope, corpus, fixture, report } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { evenWork, fn, loop, planted } from "../support/planted";
import { folder, perfScript } from "../support/recordings";

function findings(...args) {
  const { stdout, stderr, status } = callscope("findings", ...args, "--format", "json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout).findings;
}

const brief = (list) => list.map((finding) => `${finding.kind} ${finding.function}`);
/** On each rank, 100 s of even work, and these. */
const main = (...below) => [fn("main", 0, ...evenWork(100), ...below)];
const inProgram = (...below) => findings(planted("app", main(...below)));

test("a balanced profile has no findings", () => {
  expect(inProgram()).toEqual([]);
  expect(callscope("findings", planted("app", main())).stdout).toBe("Nothing stands out.\n");
});

test("a hot spot is the function itself, with all of its callers' shares", () => {
  const found = inProgram(fn("a", 0, fn("solve", 45)), fn("b", 0, fn("solve", 15)));
  expect(brief(found)).toEqual(["hot-spot solve"]);
  expect(found[0].message).toContain("37.5% of CPUTIME (sec)");
  expect(found[0].evidence).toEqual(["Called from a (75.0%), b (25.0%)."]);
  expect(found[0].gain).toEqual({
    metric: "CPUTIME (sec)",
    value: 240,
    percent: 37.5,
    seconds: 60,
  });
  expect(inProgram(fn("solve", 10))).toEqual([]);
});

test("the hot loop is the inner one, and not the one over the time steps", () => {
  const sweep = fn("sweep", 0, loop(20, 1, loop(21, 59)));
  const found = inProgram(loop(10, 0, sweep));
  // A function and its only loop are one finding.
  expect(brief(found)).toEqual(["hot-spot sweep"]);
  expect(found[0].message).toContain("loop at app.c:21");
  expect(found[0].evidence).toContain("Called from main.");
  expect(found[0].gain.value).toBe(4 * 60);
  expect(findings(planted("app", [fn("main", 0, loop(10, 0, ...evenWork(100)))]))).toEqual([]);
});

test("a loop of an unknown file keeps its place in the sentence", () => {
  const path = planted("app", main(fn("sweep", 0, loop(20, 60))));
  writeFileSync(path, readFileSync(path, "utf8").replaceAll("app.c", "&lt;unknown file> [app]"));
  expect(findings(path)[0].message).toContain("mostly in the loop at <unknown file> [app]:20.");
});

test("imbalance names the deepest function and the late rank, and waiting the others", () => {
  const step = fn("time_step", 0, fn("physics", 0, fn("refine", [2, 2, 22, 2])));
  const found = inProgram(step, fn("exchange", 0, fn("MPI_Allreduce", [20, 20, 0, 20])));
  expect(brief(found).toSorted()).toEqual(["imbalance refine", "waiting MPI_Allreduce"]);
  const [imbalance, waiting] = found.toSorted((a, b) => a.kind.localeCompare(b.kind));
  // The mean is 7, and the busiest rank has 122.
  expect(imbalance.message).toMatch(/4 ranks.* 3\.14 times the mean, on rank 2\.$/);
  expect(imbalance.gain.value).toBeCloseTo(15);
  expect(imbalance.gain.percent).toBeCloseTo((100 * 15) / 122);
  expect(waiting.gain.value).toBe(60);
  expect(waiting).toMatchObject({ cause: "refine", part_of: null, gain: { seconds: 15 } });
  expect(waiting.message).toContain("MPI_Allreduce waits for refine on rank 2");
  expect(found[imbalance.part_of]).toBe(waiting);
  expect(inProgram(fn("refine", [7, 8, 7, 6]), fn("MPI_Allreduce", [1, 0, 1, 2]))).toEqual([]);
});

test("work on one rank is serial, and I/O is named with its caller", () => {
  const save = fn("save", 0, fn("fwrite", 0, fn("copy_page", [20, 0, 0, 0])));
  const found = inProgram(save, fn("MPI_Barrier", [0, 20, 20, 20]));
  expect(brief(found)).toEqual(["waiting MPI_Barrier", "serial fwrite"]);
  expect(found[0].message).toContain("waits for fwrite in save on rank 0");
  const lulesh = findings(corpus("hpctoolkit/v4-lulesh-mpi"));
  expect(lulesh.find(({ kind }) => kind === "serial").message).toMatch(/free.* the main threads/);
  expect(lulesh.map(({ kind }) => kind)).not.toContain("imbalance");
});

test("the trace blames what makes a rank late, also if ranks take turns", () => {
  const rank = (own) => {
    const steps = Array.from({ length: 20 }, (_, step) => [
      ...Array(step % 2 === own ? 15 : 5).fill("flux"),
      ...Array(10).fill("relax"),
      ...Array(step % 2 === own ? 1 : 11).fill("MPI_Allreduce"),
    ]);
    const samples = steps
      .flat()
      .map((leaf, at) => perfScript([["app 7", leaf, 1]], { start: 1 + at / 100 }));
    return [`rank${own}.perf`, samples.join("")];
  };
  const [first] = findings(folder("run", Object.fromEntries([0, 1].map(rank))));
  // While one rank waits, the other runs relax, and their sums are equal.
  expect(first).toMatchObject({ kind: "waiting", cause: "flux" });
  expect(first.evidence).toContain("It changes who is late.");
});

test("broken stacks come first, and a scaling loss names its cause", () => {
  const [broken] = findings(corpus("recordings/mpi/before-np4-fp"));
  // 83 of 1,577 stacks.
  expect(broken.message).toContain("only 5.3%");
  expect(broken.advice).toContain("--call-graph dwarf");
  const runs = ["np1", "np4"].map((own) => corpus(`recordings/mpi/before-${own}`));
  expect(findings(...runs, "--scaling", "strong")[0]).toMatchObject({
    kind: "scaling-loss",
    cause: "sweep._omp_fn.0",
  });
  expect(brief(findings(corpus("recordings/mpi/after-np4")))).toEqual(["hot-spot sweep._omp_fn.0"]);
});

test("the figure of copies against kernels has both", () => {
  const path = corpus("hpctoolkit/v4-gpu-mpi-derived");
  const { state } = findings(path).find(({ kind }) => kind === "gpu-copies");
  const { stdout } = callscope("export", path, "--state", state, "--to", "svg", "--out", "-");
  expect(stdout).toMatch(/gpu kernel/);
  expect(stdout).toMatch(/gpu copy/);
});

test("pooled files are checked for imbalance", () => {
  const even = Array.from({ length: 20 }, (_, n) => `main;step${n} 500\n`).join("");
  const files = (costs) =>
    costs.map((cost, n) => scratch(`r${n}.folded`, `${even}main;a;refine ${cost}\n`));
  const found = findings(...files([100, 100, 100, 2500]));
  expect(brief(found)).toEqual(["imbalance refine"]);
  expect(found[0].message).toContain("on rank 3");
  expect(findings(...files([700, 710, 690, 700]))).toEqual([]);
});

test("waiting in OpenMP is found, but not a barrier that runs tasks", () => {
  const found = inProgram(fn("region", 0, fn("GOMP_barrier", 0, fn("futex", 25))));
  expect(brief(found)).toEqual(["waiting GOMP_barrier"]);
  expect(found[0].message).toContain("GOMP_barrier takes 20.0%");
  const tasks = fn("GOMP_barrier", 0, fn("gomp_barrier_handle_tasks", 0, ...evenWork(25)));
  expect(inProgram(tasks)).toEqual([]);
});

test("GPU copies and synchronisation are held against the kernels' time", () => {
  const onGpu = (copies, sync) =>
    inProgram(
      fn("launch", 0, fn("<gpu kernel>", { "GKER (sec)": 10 })),
      fn("upload", 0, fn("cudaMemcpy", 0, fn("<gpu copyin>", { "GXCOPY (sec)": copies }))),
      fn("finish", 0, fn("<gpu sync>", { "GSYNC (sec)": sync })),
    );
  const found = onGpu(30, 20);
  expect(brief(found)).toEqual(["gpu-idle null", "gpu-copies upload", "gpu-sync finish"]);
  // On each rank, the GPU works for 40 s of 100.
  expect(found.map(({ gain }) => gain.value)).toEqual([60, 120, 80]);
  expect(brief(onGpu(1, 10))).toEqual(["gpu-idle null"]);
  expect(inProgram(fn("<gpu kernel>", { "GKER (sec)": 60 }))).toEqual([]);
});

test("the leading stall reason is named", () => {
  const stalled = (memory, sync) =>
    inProgram(fn("kernel", { GINS: 1000, "GINS:STL_GMEM": memory, "GINS:STL_SYNC": sync }));
  const found = stalled(600, 250);
  expect(brief(found)).toEqual(["gpu-stalls kernel"]);
  expect(found[0].message).toMatch(/^2400 of the GPU's 4000 .* global memory/);
  expect(found[0].evidence).toContain(
    "Next come synchronisation (25.0%). All stalls together are 85.0%.",
  );
  expect(stalled(100, 50)).toEqual([]);
});

test("a regression is the function that grew, and --fail-above judges it", () => {
  const run = (name, cost, other = 5) =>
    planted(name, main(fn("a", 0, fn("solve", cost)), fn("print", other)));
  const [before, after] = [run("before", 0.5, 4.5), run("after", 8.9, 4.5)];
  const found = findings(before, after, "--compare");
  expect(brief(found)).toEqual(["regression solve"]);
  expect(found[0].gain.percent).toBeCloseTo(8);
  const status = (limit, ...inputs) =>
    callscope("findings", ...inputs, "--fail-above", limit).status;
  expect([status("7.9", before, after), status("8", before, after)]).toEqual([3, 0]);
  expect(status("0", after, before)).toBe(0);
  expect(status("0", before, run("again", 0.5, 4.5))).toBe(0);
  // A gain elsewhere doesn't hide it, and a limit below the usual threshold holds too.
  expect(status("3", before, run("offset", 4.7, 0.3))).toBe(3);
  expect(status("0.5", before, run("slight", 1.55, 4.5))).toBe(3);
  expect(findings(before, run("again", 0.5, 4.5), "--compare")).toEqual([]);
  expect(callscope("findings", before, "--fail-above", "5").stderr).toContain("two runs");
});

test("cost that only moved to another caller is no regression", () => {
  const run = (name, a, b) => planted(name, main(fn("a", 0, fn("f", a)), fn("b", 0, fn("f", b))));
  expect(findings(run("before", 8, 0), run("after", 0, 8), "--compare")).toEqual([]);
});

test("a scaling loss is held against the ideal", () => {
  const run = (ranks, gather) => planted(`on${ranks}`, main(fn("gather", gather)), ranks);
  const found = findings(run(2, 1), run(8, 10), "--scaling", "weak");
  expect(brief(found)).toEqual(["scaling-loss gather"]);
  expect(found[0].gain.percent).toBeCloseTo((100 * 9) / 110);
  expect(brief(findings(run(2, 1), run(8, 10), "--compare"))).toEqual(["scaling-loss gather"]);
  expect(findings(run(2, 1), run(8, 1), "--scaling", "weak")).toEqual([]);
  const told = (...flags) => callscope("findings", run(2, 1), run(8, 10), ...flags).stdout;
  expect(told("--compare")).toContain("against ideal weak scaling (a guess) from");
  expect(told("--scaling", "weak")).not.toContain("a guess");
});

test("late ranks without a gap are named as a range", () => {
  const late = (costs) => findings(planted("run", main(fn("solve", costs)), 8))[0].message;
  expect(late([1, 1, 1, 1, 90, 90, 90, 1])).toContain("on ranks 4 to 6.");
  expect(late([1, 1, 1, 90, 1, 90, 90, 1])).toContain("on rank 3, rank 5, rank 6.");
});

test("failed unwinds and unknown symbols are doubts", () => {
  const partial = (cost) => [...main(), fn("<partial call paths>", 0, fn("lost", cost))];
  expect(brief(findings(planted("app", partial(4))))).toEqual([
    "failed-unwinds <partial call paths>",
  ]);
  expect(findings(planted("app", partial(0.5)))).toEqual([]);
  const found = inProgram(fn("<unknown procedure> 0x4a0", 4), fn("libm.so@0x77", 4));
  expect(found).toMatchObject([{ kind: "unknown-symbols", gain: null }]);
  expect(found[0].evidence[0]).toContain("7.4%");
  expect(inProgram(fn("libm.so@0x77", 4))).toEqual([]);
});

test("few samples, skipped lines, missing files and wrong totals are doubts", () => {
  const kinds = (...inputs) => findings(...inputs).map(({ kind }) => kind);
  const stacks = (count) => Array.from({ length: 20 }, (_, n) => `main;f${n} ${count}\n`).join("");
  expect(findings(scratch("a.folded", stacks(2)))).toMatchObject([
    { kind: "few-samples", message: expect.stringContaining("40 samples") },
  ]);
  expect(kinds(scratch("a.folded", stacks(20)))).toEqual([]);
  expect(findings(scratch("a.folded", `${stacks(20)}main;cut\n`))).toMatchObject([
    { kind: "skipped-lines", evidence: [expect.stringContaining("21")] },
  ]);

  cpSync(fixture("synthetic-xml"), scratch("db"), { recursive: true });
  expect(kinds(scratch("db"))).not.toContain("missing-files");
  rmSync(scratch("db/1.synthetic-000001-000-a8c00270-10001-0.metric-db"));
  expect(kinds(scratch("db"))).toContain("missing-files");

  const functions = Array.from({ length: 20 }, (_, n) => `fn=f${n}\n1 50\n`).join("");
  const callgrind = (total) =>
    scratch("callgrind.out", `# callgrind format\nevents: Ir\n${functions}totals: ${total}\n`);
  expect(kinds(callgrind(2000))).toEqual(["totals"]);
  expect(kinds(callgrind(1000))).toEqual([]);
});

test("a finding's state shows its row, and its text stays text", () => {
  const path = planted("app", main(fn("a", 0, fn("solve&#27;[2J", 60))));
  const [{ state, function: name }] = findings(path);
  expect(name).toBe("solve\x1b[2J");
  const { rows } = report(path, "--state", state);
  expect(rows.slice(1, 3).map((row) => row.name)).toEqual([name, "a"]);
  const { stdout } = callscope("findings", path);
  expect(stdout).toMatch(/^1\. \[hot-spot\] solve.*\n {3}Called from a\.\n {3}At most 60.0 s/);
  expect(stdout).not.toContain("\x1b");
});

test("the GPU findings know the names of HPCToolkit's current releases", () => {
  const found = (name) => callscope("findings", corpus(`more/v4-2026-${name}`)).stdout;
  // By the databases' own summaries: 33.1 of 194.4 billion cycles, and 55.3 of 176.5.
  expect(found("nvidia")).toMatch(/gpu-copies.*1\.13 s, against 873 ms/);
  expect(found("nvidia")).toContain("33.1 G of the GPU's 194 G cycles stall on a full queue");
  // 106.5 billion more are hidden latency, which is no stall.
  expect(found("amd")).toMatch(/55.3 G of the GPU's 176 G cycles stall on memory.*\n.*31.4%/);
  expect(found("amd")).toContain("All stalls together are 33.0%");
});

test("findings say so when the sources can't be read", () => {
  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  const bytes = readFileSync(scratch("db/cct.db"));
  // The header and the footer stay sound, so the damage shows only once values are read.
  writeFileSync(scratch("db/cct.db"), bytes.fill(0xff, bytes.length >> 2, bytes.length >> 1));
  const { status, stderr } = callscope("findings", scratch("db"));
  expect([status, stderr]).toEqual([0, expect.stringMatching(/may be missing\. .*cct\.db/)]);
});
