import { spawnSync } from "node:child_process";
import { closeSync, cpSync, openSync, readFileSync, writeSync } from "node:fs";
import { callscope, fixture, program, report } from "../support/command";
import { expect, scratch, test } from "../support/page";

test("JSON has the documented fields", () => {
  const { version, sources, metrics, rows } = report(fixture("solver.xml"), "--depth", "3");
  expect({ version, sources }).toEqual({ version: 1, sources: 2 });
  expect(metrics[0]).toEqual({ name: "CPUTIME (sec)", unit: "sec", run: 0, total: 100 });
  expect(rows[3]).toMatchObject({
    depth: 3,
    kind: "function",
    name: "solve",
    file: "./src/main.c",
    line: 20,
    call_line: 8,
    values: { "CPUTIME (sec)": { inclusive: 97, exclusive: 61 } },
  });
});

test("of two queries the last counts, with a warning", () => {
  const queries = ["--query", "kernel", "--query", "MPI_Wait"];
  expect(report(fixture("solver.folded"), ...queries).metrics[0].total).toBe(32);
  expect(callscope("report", fixture("solver.folded"), ...queries).stderr).toContain(
    "Only the last --query counts",
  );
});

test("a database is known by its folder or by its main file", () => {
  for (const input of ["synthetic-v4", "synthetic-v4/meta.db", "synthetic-xml/experiment.xml"]) {
    const { sources, metrics } = report(fixture(input), "--depth", "0");
    expect([sources, metrics[0].total]).toEqual([4, 8248147]);
  }
});

test("offsets past 4 GiB are read, and nothing in between", () => {
  cpSync(fixture("synthetic-v4"), scratch("database"), { recursive: true });
  const bytes = readFileSync(scratch("database/profile.db"));
  const summary = Number(bytes.readBigUInt64LE(Number(bytes.readBigUInt64LE(0x18))));
  const [shift, descriptor] = [5 * 2 ** 30, openSync(scratch("database/profile.db"), "w")];
  writeSync(descriptor, bytes, 0, bytes.length, shift);
  for (const pointer of [summary + 8, summary + 0x18]) {
    const at = bytes.readBigUInt64LE(pointer);
    bytes.writeBigUInt64LE(at + BigInt(shift), pointer);
    bytes.fill(0xff, Number(at), Number(at) + 12);
  }
  writeSync(descriptor, bytes, 0, bytes.length, 0);
  closeSync(descriptor);
  expect(report(scratch("database"), "--depth", "0").metrics[0].total).toBe(8248147);
});

test("it works in a pipeline", () => {
  const script = `yes 'a;b 1' | head -n 3 | "$0" report /dev/stdin --format csv | head -n 2`;
  const { stdout, stderr } = spawnSync("sh", ["-c", script, program()], { encoding: "utf8" });
  expect([stdout.split("\n")[1], stderr]).toEqual(["0,root,<total>,,,,,3,0", ""]);
});

test("errors go to standard error, with a failing status", () => {
  const input = fixture("solver.folded");
  for (const [args, message] of [
    [["report", "nowhere"], "nowhere: there is no such file"],
    [["report", scratch("empty", "")], "empty: the file is empty"],
    [["report", input, "--view", "sideways"], "top-down, bottom-up, flat"],
    [["report", input, "--depth", "two"], "whole number"],
    [["report", input, "--metric", "time"], '"samples"'],
    [["report", input, "--fast"], "--fast"],
    [["report", ""], "name of an input is empty"],
    [["report"], "Name a profile"],
    [["open", scratch("photo", "\0")], "not a profile"],
    [["explain"], "no command"],
  ]) {
    const { status, stdout, stderr } = callscope(...args);
    expect(stderr).toContain(message);
    expect([status > 0, stdout]).toEqual([true, ""]);
  }
});

test("inputs are pooled, or compared, also one with itself", () => {
  const twice = [fixture("synthetic-v4"), fixture("synthetic-v4"), "--depth", "0"];
  const pooled = report(...twice, "--stats");
  expect([pooled.sources, pooled.metrics[0].total]).toEqual([8, 2 * 8248147]);
  expect(pooled.rows[0].values["CPUTIME (usec)"].stats).toMatchObject({
    n: 8,
    min: 1653742,
    max: 2970092,
  });
  const { metrics } = report(
    ...twice,
    "--compare",
    "--scaling",
    "strong",
    "--metric",
    "PAPI_L2_DCM",
  );
  expect(metrics.map(({ name, run }) => `${run} ${name}`)).toEqual([
    "0 synthetic-v4: CPUTIME (usec)",
    "0 synthetic-v4: PAPI_L2_DCM",
    "1 synthetic-v4 #2: CPUTIME (usec)",
    "1 synthetic-v4 #2: PAPI_L2_DCM",
    "1 scaling loss",
  ]);
});

test("a folder of stacks counts beside a database", () => {
  scratch("stacks/run.txt", "main;solve 5\n");
  const { metrics } = report(fixture("synthetic-v4"), scratch("stacks"), "--depth", "0");
  expect(metrics.at(-1)).toMatchObject({ name: "samples", total: 5 });
});
