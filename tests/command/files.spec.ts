// Inputs and outputs as a file system has them: pipes, links, odd names, and what can't be read.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from "node:fs";
import { callscope, fixture, program, report } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder, perfScript, rankFiles } from "../support/recordings";

const SOLVER = fixture("solver.folded");
const totalOf = (...args) => report(...args).metrics[0].total;
const gate = (...args) => callscope("findings", ...args, "--fail-above", "5");

/** In `script`, `callscope` is the command, and `$1` and so on are `args`. */
function shell(script, ...args) {
  const whole = `callscope() { "${program()}" "$@"; }; ${script}`;
  return spawnSync("bash", ["-c", whole, "bash", ...args], { encoding: "utf8" });
}

const totalIn = ({ stdout, stderr }) => (stdout ? JSON.parse(stdout).metrics[0].total : stderr);

test("standard input and pipes are read, also far past their start", () => {
  const large = `yes "main;${"x".repeat(992)} 1" | head -n 50000`;
  const json = "--format json --depth 0";
  scratch("in/a.folded", "");
  for (const [script, total] of [
    [`callscope report - ${json} < "$1"`, 100],
    [`gzip < "$1" | callscope report - ${json}`, 100],
    [`${large} | callscope report - ${json}`, 50_000],
    [`callscope report <(${large}) "$1" ${json}`, 50_100],
    [`${large} > "$2/a.folded"; tar cC "$2" . | callscope report - ${json}`, 50_000],
    [`callscope report - < /dev/null`, expect.stringContaining("empty")],
    [`callscope report - - < "$1"`, expect.stringContaining("only one input")],
  ]) {
    expect(totalIn(shell(script, SOLVER, scratch("in"))), script).toEqual(total);
  }
  const site = scratch("site");
  expect(shell(`${large} | callscope publish - --out "$1"`, site).status).toBe(0);
  expect(shell(`cat "$1"/data/*/stdin | wc -c`, site).stdout.trim()).toBe("50000000");
});

test("a pipe is not held in memory", () => {
  const peak = `import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)`;
  const script = `yes "main;${"x".repeat(992)} 1" 2>&- | head -n 800000 | python3 -c "$1" "${program()}" report -`;
  const { stdout, stderr } = shell(script, peak);
  expect(stdout).toContain("800");
  expect(Number(stderr) * 1024, stderr).toBeLessThan(400e6);
});

test("names that are not UTF-8 count, each as a file of its own", () => {
  const run = folder("run", rankFiles([1]));
  for (const [byte, cost] of [
    [0xe9, 2],
    [0xe8, 4],
  ]) {
    const name = Buffer.concat([
      Buffer.from(`${run}/caf`),
      Buffer.of(byte),
      Buffer.from(".folded"),
    ]);
    writeFileSync(name, `main;work ${cost}\n`);
  }
  expect(totalOf(run)).toBe(7);
  expect(callscope("publish", run, "--out", scratch("site")).status).toBe(0);
  expect(shell('callscope report "$1"/caf*', run).stderr).toContain("not UTF-8");
});

test("a linked database opens at any depth, and a link upwards is named", () => {
  cpSync(fixture("synthetic-v4"), scratch("elsewhere/db"), { recursive: true });
  symlinkSync(scratch("elsewhere/db"), scratch("study/day/run/db"));
  symlinkSync(scratch(""), scratch("study/day/up"));
  expect(totalOf(scratch("study"))).toBe(totalOf(fixture("synthetic-v4")));
  expect(callscope("report", scratch("study")).stderr).toMatch(/Skipped \S+\/up: it is a link/);
});

test("`..` after a link leads where the shell's does", () => {
  scratch("home/a.folded", "main 7\n");
  scratch("scratch/a.folded", "main 100\n");
  scratch("scratch/job/log", "");
  symlinkSync("../scratch/job", scratch("home/job"));
  expect(totalOf(`${scratch("home/job")}/../a.folded`)).toBe(100);
});

test("a link such as `latest` neither displaces nor doubles what it leads to", () => {
  scratch("study/np2/a.folded", "main 2\n");
  scratch("study/np4/a.folded", "main 4\n");
  symlinkSync("np4", scratch("study/latest"));
  symlinkSync("a.folded", scratch("study/np2/latest.folded"));
  const { runs, metrics } = report(scratch("study"), "--compare");
  expect(runs.map(({ name }) => name)).toEqual(["np2", "np4"]);
  expect(metrics.map(({ total }) => total)).toEqual([2, 4]);
});

test("a site within an input is no part of it, even if nobody reads what publish says", () => {
  const run = folder("run", { "a.folded": "main;work 1\n".repeat(200_000) });
  shell('callscope publish "$1" --out "$1/site" | true', run);
  expect(readdirSync(`${run}/site`)).toContain("callscope.json");
  expect(totalOf(run)).toBe(200_000);
  expect(callscope("report", run).stderr).toMatch(/Skipped \S+\/site: it is a published site/);
});

test("what can't be read is named, the rest opens, and the gate doesn't pass", () => {
  const [before, after] = ["before", "after"].map((name) => folder(name, rankFiles([1, 2])));
  symlinkSync("nowhere", `${after}/rank2.folded`);
  symlinkSync("circle", `${after}/circle`);
  expect(totalOf(after)).toBe(3);
  const { status, stderr } = gate(before, after);
  expect(status).toBe(1);
  expect(stderr).toMatch(/rank2.folded: .* leads nowhere/);
  expect(stderr).toMatch(/circle: .* in a circle/);
});

test("a subfolder without permission doesn't fail the input", () => {
  const run = folder("run", { ...rankFiles([1, 2]), "private/a.folded": "main;work 4\n" });
  chmodSync(`${run}/private`, 0);
  // Root reads everything, unless it gives up these capabilities.
  const unprivileged = "setpriv --bounding-set=-dac_override,-dac_read_search";
  const prefix = process.getuid() === 0 ? unprivileged : "";
  const result = shell(`${prefix} "${program()}" report "$1" --format json`, run);
  chmodSync(`${run}/private`, 0o700);
  expect(totalIn(result)).toBe(3);
  expect(result.stderr).toMatch(/Skipped \S+private: you have no permission/);
});

test("a rank that was recorded but not converted keeps the gate from passing", () => {
  const rank = (id) => perfScript([[`app ${id}`, "work", 5]]);
  const converted = { "rank0.perf": rank(10), "rank1.perf": rank(11), "rank0.data": "PERFILE2" };
  const before = folder("before", converted);
  expect(gate(before, before).status).toBe(0);
  const after = folder("after", { ...converted, "rank2.data": "PERFILE2" });
  expect(gate(before, after)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("rank2.data"),
  });
});

const exportTo = (out, input = SOLVER) =>
  callscope("export", input, "--to", "folded", "--out", out);

test("--out writes through links, and keeps a file's mode and its other names", () => {
  const expected = exportTo("-").stdout;
  const [kept, linked] = [scratch("out/kept", "old"), scratch("out/linked", "old")];
  chmodSync(kept, 0o640);
  linkSync(linked, scratch("out/twin"));
  symlinkSync("kept", scratch("out/link"));
  symlinkSync("new", scratch("out/dangling"));
  symlinkSync("/dev/null", scratch("out/device"));
  for (const name of ["link", "dangling", "device"]) {
    expect(exportTo(scratch(`out/${name}`)).status).toBe(0);
    expect(lstatSync(scratch(`out/${name}`)).isSymbolicLink()).toBe(true);
  }
  exportTo(linked);
  for (const name of ["kept", "new", "twin"]) {
    expect(readFileSync(scratch(`out/${name}`), "utf8")).toBe(expected);
  }
  expect(statSync(kept).mode & 0o777).toBe(0o640);

  const own = scratch("out/stdout");
  symlinkSync("/proc/self/fd/1", own);
  const log = scratch("log", "first\n");
  shell('callscope export "$1" --to folded --out "$2" >> "$3"', SOLVER, own, log);
  expect(readFileSync(log, "utf8")).toBe(`first\n${expected}`);
  expect(lstatSync(own).isSymbolicLink()).toBe(true);
});

test("a fault in a flag leaves a file that is written in place as it was", () => {
  const linked = scratch("linked.csv", "earlier\n");
  linkSync(linked, scratch("twin.csv"));
  const flags = ["--to", "csv", "--per-source", "--metric", "none", "--out", linked];
  expect(callscope("export", SOLVER, ...flags).stderr).toContain('no metric "none"');
  expect(readFileSync(linked, "utf8")).toBe("earlier\n");
});

test("--out refuses an input, under any of its names", () => {
  const run = folder("run", rankFiles([1, 2]));
  symlinkSync(`${run}/rank1.folded`, scratch("alias"));
  for (const out of [`${run}/rank0.folded`, scratch("alias")]) {
    expect(exportTo(out, run)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is one of the inputs"),
    });
  }
  expect(totalOf(run)).toBe(3);
});

test("--out refuses the file on standard input, and a name that it would change", () => {
  const input = scratch("in.folded", "main;f 5\n");
  for (const name of ["-", "/dev/stdin"]) {
    const piped = shell(`callscope export ${name} --to csv --out "$1" < "$1"`, input);
    expect([piped.status, readFileSync(input, "utf8")]).toEqual([1, "main;f 5\n"]);
  }
  const odd = shell(`callscope export "$1" --to csv --out "$1"$'\\xe9'`, input);
  expect([odd.status, odd.stderr]).toEqual([1, expect.stringContaining("not UTF-8")]);
});

test("Ctrl+C during an export leaves the earlier file, and no draft", async () => {
  const stacks = Array.from({ length: 150_000 }, (_, n) => `main;f${n};g${n} 1\n`);
  const [input, out] = [scratch("large.folded", stacks.join("")), scratch("out/a.xml", "earlier")];
  const watcher = watch(scratch("out"));
  const child = spawn(program(), ["export", input, "--to", "xml", "--out", out]);
  await once(watcher, "change");
  child.kill("SIGINT");
  watcher.close();
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
  expect([readdirSync(scratch("out")), readFileSync(out, "utf8")]).toEqual([["a.xml"], "earlier"]);
});

test("control characters reach a file, but not a terminal", () => {
  const input = scratch("a.folded", "main;red\u001b[31m\u009b 1\n");
  expect(callscope("report", input, "--format", "csv").stdout).toContain("red\u001b[31m\u009b");
  for (const args of [
    "report $1 --format csv",
    "report $1 --format json",
    "export $1 --to csv --out -",
  ]) {
    const { stdout } = shell(`script -qec "${program()} ${args}" /dev/null`, input);
    expect(stdout).toContain("[31m\\x9b");
    expect([stdout.includes("\u001b"), stdout.includes("\u009b")]).toEqual([false, false]);
  }
});

test("a bottom-up hot path that is cut short says so", () => {
  const recursion = scratch("a.folded", `main${";again".repeat(20_000)} 1\n`);
  const { stderr } = callscope(
    "report",
    recursion,
    "--view",
    "bottom-up",
    "--hot-path",
    "--format",
    "csv",
  );
  expect(stderr).toContain("The hot path is cut short");
  expect(callscope("report", SOLVER, "--view", "bottom-up", "--hot-path").stderr).toBe("");
});

test("an OTF2 anchor stands for its archive, and the formats are listed", () => {
  expect(totalOf(fixture("seeds/otf2/traces.otf2"))).toBe(16);
  const unknown = callscope("report", scratch("a.bin", Buffer.from([0xf7, 0xf9, 0, 7])));
  expect(unknown.stderr).toContain("callscope formats");
  expect(callscope("formats").stdout).toMatch(/Cube[\s\S]*folded/);
});
