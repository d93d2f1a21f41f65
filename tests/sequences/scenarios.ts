/** The profiles that sequences run on. */

import type { Setup } from "../../www/pkg/callscope";

export interface Scenario {
  name: string;
  folder: "fixtures" | "corpus";
  inputs: string[];
  /** How the inputs are put together before the first random step. */
  setup?: Partial<Setup>;
}

function scenariosIn(
  folder: Scenario["folder"],
  list: [name: string, inputs: string[], setup?: Partial<Setup>][],
): Scenario[] {
  return list.map(([name, inputs, setup]) => ({ name, folder, inputs, setup }));
}

const ranks = (run: string, count: number) =>
  Array.from({ length: count }, (_, rank) => `recordings/mpi/${run}/rank${rank}.perf`);
const lulesh = (cores: string) => `scaling/lulesh-weak/lulesh-annotation-profile-${cores}.json`;

export const SCENARIOS: Scenario[] = [
  ...scenariosIn("fixtures", [
    ["a small XML file", ["solver.xml"]],
    ["data-centric, with allocators", ["accesses.xml"]],
    ["a database with a trace", ["synthetic-v4"]],
    ["two databases, compared", ["synthetic-v4", "synthetic-xml"], { mode: "compare" }],
    ["two formats, pooled", ["solver.xml", "solver.folded"], { mode: "pool" }],
  ]),
  ...scenariosIn("corpus", [
    ["MPI on GPUs, with derived metrics", ["hpctoolkit/v4-gpu-mpi-derived"]],
    ["OpenMP with inlining and a trace", ["hpctoolkit/v4-openmp-inline"]],
    ["the files of two ranks, pooled", ranks("before-np2", 2), { mode: "pool" }],
    ["two folders of ranks", ["before-np1", "before-np2"].map((run) => `recordings/mpi/${run}`)],
    [
      "two traced runs, compared",
      ["hpctoolkit/xml22-stencil-fair", "hpctoolkit/xml22-stencil-unfair"],
      { mode: "compare" },
    ],
    [
      "a weak scaling study",
      ["1core", "8cores", "27cores"].map(lulesh),
      { mode: "compare", scaling: "weak" },
    ],
  ]),
];
