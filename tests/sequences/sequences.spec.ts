// Random sequences of actions. After each step, a link, undo and a report must agree with the screen.
// SEQUENCE_SEEDS=7 runs another seed than the usual one, and SEQUENCE_SEEDS=2-50 many.

import { expect, test } from "@playwright/test";
import { corpus, fixture, report } from "../support/command";
import { needsStatistics, reportDifferences } from "./numbers";
import { built, runSequence } from "./running";
import { SCENARIOS } from "./scenarios";
import { expectNone } from "./sequence";
import { GENERATORS, plan } from "./steps";

function seeds(range: string): number[] {
  const [, first, last = first] = range.match(/^(\d+)(?:-(\d+))?$/) ?? [];
  if (!first || Number(last) < Number(first)) {
    throw new Error(`SEQUENCE_SEEDS is "${range}", but must be like 7 or 2-50.`);
  }
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, n) => Number(first) + n);
}

for (const [union, example, prefix] of [
  ["Action", "hotPath", ""],
  ["SetupChange", "regroup", "change "],
]) {
  test(`every type of ${union} has a generator`, () => {
    const declared = new RegExp(`^export type ${union} = .*$`, "m");
    const declaration = String(built("callscope.d.ts")).match(declared)?.[0];
    const types = [...(declaration ?? "").matchAll(/\btype: "(\w+)"/g)].map(([, type]) => type);
    expect(types).toContain(example);
    const isGenerated = (type) =>
      Object.keys(GENERATORS).some((key) => `${key} `.startsWith(`${prefix}${type} `));
    expect(types.filter((type) => !isGenerated(type))).toEqual([]);
  });
}

for (const seed of seeds(process.env.SEQUENCE_SEEDS ?? "1")) {
  for (const { name, folder, inputs, setup } of SCENARIOS) {
    test(`${name}, seed ${seed}`, () => {
      const paths = inputs.map(folder === "corpus" ? corpus : fixture);
      runSequence(paths, `SEQUENCE_SEEDS=${seed}`, (sequence) => {
        if (setup) sequence.take({ configure: setup });
        for (const planned of plan(`${name} ${seed}`)) sequence.takePlanned(planned);
        const { state, shown } = sequence.now;
        const flags = ["--state", state, ...(needsStatistics(shown) ? ["--stats"] : [])];
        const printed = JSON.stringify(report(...paths, ...flags));
        expectNone("The command's report", reportDifferences(shown, printed));
      });
    });
  }
}
