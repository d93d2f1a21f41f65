// Studies on the command line, and as a dashboard on a site.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { callscope, report } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { noisyRun, noisyRuns, weakScaling } from "../support/recordings";
import { experiments, filesIn, publish, succeeds } from "../support/sites";

const json = (...args) => JSON.parse(callscope(...args, "--format", "json").stdout);
const steps = (folder) =>
  json("study", folder, "--function", "solve").configurations.map(({ name, mean }) => [name, mean]);

/** Returns the study's folder. */
function append(site, name, text) {
  publish(site, scratch(`${name}.folded`, text), "--study", "nightly", "--name", name);
  return join(site, experiments(site).find((own) => own.name === "nightly").folder);
}

test("with repeats, the gate fails only on growth that is significant", () => {
  const base = noisyRuns("base", [1000, 1400, 600]);
  const gate = (name, costs) =>
    callscope("findings", base, noisyRuns(name, costs), "--repeats", "--fail-above", "3");
  expect(gate("noisy", [1600, 800, 1300, 1100])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Unclear: .* repeats of each/m),
  });
  expect(gate("slow", [4000, 4400, 3600]).status).toBe(3);
});

test("the gate says when a history's order belies its names", () => {
  const [before, after] = [
    scratch("steps/before.folded", "main 1000\n"),
    scratch("steps/after.folded", "main 1400\n"),
  ];
  const gate = (...steps) => callscope("findings", ...steps, "--history", "--fail-above", "5");
  expect(gate(scratch("steps")).stderr).toContain(
    '"before.folded" to be later than "after.folded"',
  );
  expect(gate(before, after)).toMatchObject({
    status: 3,
    stderr: expect.not.stringContaining("later than"),
  });
});

test("a model predicts a function's cost per rank", () => {
  const flags = ["--labels", "np{ranks}.folded", "--model", "ranks", "--predict", "100000"];
  const { rows } = report(weakScaling("runs"), ...flags, "--view", "bottom-up");
  const { predicted } = rows.find(({ name }) => name === "gather").values;
  expect(predicted.model).toBe("1 * ranks");
  expect(predicted.inclusive).toBeCloseTo(100_000, 3);
  const [first] = json("findings", scratch("runs"), ...flags).findings;
  expect(first).toMatchObject({ kind: "prediction", function: "gather" });
});

test("a step is appended to a study, replaced when it is run again, and removed with its run", () => {
  const site = scratch("site");
  const study = append(site, "first", "main;solve 10\n");
  const ofFirst = join(site, experiments(site)[0].folder);
  const untouched = filesIn(ofFirst);
  append(site, "second", "main;solve 20\n");
  append(site, "another", "main;solve 30\nmain;new 1\n");
  append(site, "second", "main;solve 25\n");
  expect(steps(study)).toEqual(Object.entries({ first: 10, second: 25, another: 30 }));
  expect(filesIn(ofFirst)).toBe(untouched);

  succeeds("site", site, "remove", "another");
  expect(steps(study)).toEqual(Object.entries({ first: 10, second: 25 }));
  expect(report(study).rows.map(({ name }) => name)).not.toContain("new");
});

test("a damaged step stops publishing, and the study stays as it was", () => {
  const site = scratch("site");
  const study = append(site, "first", "main;solve 10\n");
  const [step] = JSON.parse(readFileSync(join(study, "callscope.json"), "utf8")).indexes;
  writeFileSync(join(study, step.path), "");
  const next = [scratch("b.folded", "main 1\n"), "--study", "nightly", "--out", site];
  expect(callscope("publish", ...next).status).toBe(1);
  expect(steps(study)).toEqual([["first", 10]]);
});

test("a comment on a study names the step, and its links outlast the next step", () => {
  const site = scratch("site");
  const costs = [1000, 1000, 1000, 1000, 1500, 1500, 1500];
  const [study] = costs.map((cost, step) => append(site, `c${step + 1}`, noisyRun(step, cost)));
  const flags = ["--format", "markdown", "--site", "https://example.org/perf", "--fail-above", "5"];
  const { stdout, status } = callscope("findings", study, ...flags);
  expect([status, stdout]).toEqual([3, expect.stringMatching(/^\*\*Slower:\*\*/)]);
  const [, link] = /\[change\]\((.*?)\) \| From c5 on, solve costs/.exec(stdout);
  expect(link).toContain(`https://example.org/perf/#url=${study.slice(site.length + 1)}/&state=`);

  append(site, "c8", noisyRun(7, 1500));
  const { runs, notices } = report(study, "--state", link);
  expect([runs.length, notices]).toEqual([8, []]);
});

test("a name stays text in Markdown", () => {
  const name = "[x](y)|<b>@team`";
  const runs = [1, 9].map((cost) => scratch(`${cost}.folded`, `${name} ${cost}00\n`));
  const { stdout } = callscope("findings", ...runs, "--compare", "--format", "markdown");
  expect(stdout).toContain("regression");
  expect(stdout).not.toMatch(/(?<!\\)(\[x|<b|@team|`)/);
});
