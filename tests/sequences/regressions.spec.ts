// Short sequences that have once failed. They run whatever the seeds and generators become.

import { test } from "@playwright/test";
import type { Action } from "../../www/pkg/callscope";
import { corpus, fixture } from "../support/command";
import { runSequence } from "./running";
import type { Step } from "./viewer";

const act = (apply: Action): Step => ({ apply });
const stencils = () => ["fair", "unfair"].map((run) => corpus(`hpctoolkit/xml22-stencil-${run}`));

function check(paths: string[], steps: Step[]): void {
  runSequence(paths, "A fixed sequence", (sequence) => {
    for (const step of steps) sequence.take(step);
  });
}

test("equal rows of a flattened table keep their order", () => {
  const paths = [0, 1].map((rank) => corpus(`recordings/mpi/before-np2/rank${rank}.perf`));
  runSequence(paths, "A fixed sequence", (sequence) => {
    sequence.take({ configure: { mode: "pool" } });
    sequence.take(act({ type: "sort", column: { metric: "cpu-clock", side: "inclusive" } }));
    sequence.take(act({ type: "view", view: "flat" }));
    sequence.take(act({ type: "flatten" }));
    // Restoring an open row makes it before its equals, and so gives it a lower id.
    for (const line of [1, 1, 2, 2]) {
      sequence.take(act({ type: "toggle", row: sequence.now.shown.lines[line].row }), true);
    }
  });
});

test("a bottom-up row stays marked as a match once its callers are known", () => {
  const settings = { inverted: true, lexical: false, colouring: "name", bothRuns: false } as const;
  check(
    [fixture("solver.xml")],
    [
      act({ type: "view", view: "bottom-up" }),
      act({ type: "search", text: "dot" }),
      act({ type: "flame", settings }),
    ],
  );
});

test("the trace's automatic depth follows its filter", () => {
  check(
    [fixture("synthetic-v4")],
    [act({ type: "pane", pane: "trace" }), act({ type: "trace", settings: { filter: "0-1" } })],
  );
});

test("the trace's automatic depth comes back with undo", () => {
  check(stencils(), [
    { configure: { mode: "pool", ontoFirst: true } },
    act({ type: "pane", pane: "trace" }),
    { configure: { sources: "1, 3" } },
  ]);
});

test("a notice about the sources goes with the column that needed them", () => {
  const formula = "max({xml22-stencil-unfair: CPUTIME (sec)})";
  check(stencils(), [
    { configure: { mode: "compare" } },
    act({ type: "define", definition: { name: "worst", formula }, replaces: undefined }),
    act({ type: "undefine", name: "worst" }),
  ]);
});

test("a report of a flattened table is sorted by the table's statistic", () => {
  const column = { metric: "CPUTIME (sec)", side: "exclusive", measure: { of: "cv" } } as const;
  check(
    [fixture("solver.xml")],
    [
      act({ type: "view", view: "flat" }),
      act({ type: "showColumns", columns: [column], shown: true }),
      act({ type: "sort", column }),
      act({ type: "flatten" }),
    ],
  );
});
