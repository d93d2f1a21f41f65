// Help, completions, colour and progress.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { ROOT } from "../../scripts/run.mjs";
import { callscope, fixture, program } from "../support/command";
import { expect, scratch, test } from "../support/page";

const SOLVER = fixture("solver.xml");

/** What a terminal gets of a shell's line, in which `$C` is the command. */
function onTerminal(line, variables = {}) {
  const env = { ...process.env, TERM: "xterm", NO_COLOR: "", C: program(), ...variables };
  return spawnSync("script", ["-qec", line, "/dev/null"], { encoding: "utf8", env }).stdout;
}

test("each subcommand has its own help, with examples", () => {
  for (const name of ["open", "report", "findings", "export", "publish", "site", "completions"]) {
    const { status, stdout } = callscope(name, "--help");
    expect([status, stdout]).toEqual([0, expect.stringContaining(`Usage: callscope ${name}`)]);
    expect(stdout.split("Examples:")[1]).toContain(`callscope ${name} `);
    expect(callscope("help", name).stdout).toBe(stdout);
  }
});

test("the version is the package's", () => {
  const { version } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8"));
  expect(callscope("--version").stdout).toBe(`${version}\n`);
});

test("the last of two flags counts, and a wrong one gets a suggestion", () => {
  expect(callscope("report", SOLVER, "--format", "json", "--format=csv").stdout).toMatch(/^depth,/);
  expect(callscope("report", SOLVER, "--hotpath")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--hot-path"),
  });
  expect(callscope("--fast").status).toBe(2);
});

test("bash completes commands, flags and their values", () => {
  const script = scratch("completions", callscope("completions", "bash").stdout);
  const complete = `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _callscope callscope "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; echo "\${COMPREPLY[@]}"`;
  for (const [line, completion] of [
    ["fi", "findings"],
    ["report --hot", "--hot-path"],
    ["report --view b", "bottom-up"],
  ]) {
    const words = ["callscope", ...line.split(" ")];
    expect(String(execFileSync("bash", ["-c", complete, script, ...words])).trim()).toBe(
      completion,
    );
  }
});

test("a terminal gets colour, unless NO_COLOR is set, and a pipe gets none", () => {
  for (const args of [`report ${SOLVER}`, `findings ${SOLVER}`, "--help", "report nowhere"]) {
    const [coloured, plain] = [{}, { NO_COLOR: "1" }].map((own) => onTerminal(`$C ${args}`, own));
    expect([coloured.includes("\u001b["), plain.includes("\u001b")], args).toEqual([true, false]);
    expect(coloured.replaceAll("\u001b", "").replace(/\[\d+m/g, "")).toBe(plain);
    expect(onTerminal(`$C ${args} 2>&1 | cat`)).toBe(plain);
  }
});

test("long work shows its progress on a terminal, and erases it", () => {
  const slow = "(sleep 2; echo 'main;f 1') | $C report - --format csv";
  expect(onTerminal(slow)).toMatch(/^\rReading .*\r +\rdepth,kind/s);
  expect(onTerminal(`${slow} 2>&1 | cat`)).toMatch(/^depth,kind/);
});
