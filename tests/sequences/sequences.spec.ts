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

test("every type of action has a generator", () => {
  const declaration = String(built("callscope.d.ts")).match(/^export type Action = .*$/m)?.[0];
  const types = [...(declaration ?? "").matchAll(/\btype: "(\w+)"/g)].map(([, type]) => type);
  expect(types).toContain("hotPath");
  const generated = Object.keys(GENERATORS).map((key) => key.split(" ")[0]);
  expect(types.filter((type) => !generated.includes(type))).toEqual([]);
});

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
