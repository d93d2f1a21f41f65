// A program that uses every function and option of the npm library.
//
// This file is never edited to fit a change: if it fails, the change has broken a promise. Its
// numbers are those of the stacks that it gives.

import { expect, test } from "@playwright/test";
import { init, Loader, open, Session } from "callscope";

const file = (path, stacks) => ({ path, content: new TextEncoder().encode(stacks) });
const text = (bytes) => new TextDecoder().decode(bytes);
const costs = ({ rows }, metric = "samples") =>
  Object.fromEntries(rows.map(({ name, values }) => [name, values[metric].inclusive]));

const RANKS = [1000, 1000, 1000, 3000].map((work, rank) =>
  file(`job/rank${rank}.folded`, `main;solve ${work}\nmain;MPI_Barrier ${4000 - work}\n`),
);

test("reports and exports", async () => {
  await init();
  const run = await open(RANKS, { categories: ["io=save_*"] });
  expect([typeof Loader, run.session instanceof Session]).toEqual(["function", true]);
  expect(Array.isArray(run.notices)).toBe(true);
  const report = await run.report({ view: "top-down", depth: 2, metric: "samples", stats: true });
  expect(report).toMatchObject({ version: 1, sources: 4, runs: [{ ranks: 4, repeats: 1 }] });
  expect(report.rows.at(-1)).toMatchObject({
    depth: 2,
    kind: "function",
    name: "solve",
    values: { samples: { inclusive: 6000, exclusive: 6000, stats: { n: 4, max: 3000 } } },
  });
  for (const options of [{ hotPath: true }, { hide: ["solve"] }, { prune: 50 }]) {
    expect(costs(await run.report(options))).not.toHaveProperty("solve");
  }
  const derived = await run.report({ query: "solve", derive: ["half=samples / 2"] });
  expect(costs(derived, "half").main).toBe(3000);

  expect(text(await run.export("folded", { wholeCounts: true }))).toContain("main;solve 6000\n");
  const csv = text(await run.export("csv", { perSource: true, zeros: true, formulas: undefined }));
  expect(csv.trim().split("\n")).toHaveLength(1 + 4 * 4);
  expect((await run.summary()).runs[0].shares.mpi).toBe(0.625);
  const [finding] = (await run.findings()).findings;
  expect(finding).toMatchObject({ function: "MPI_Barrier", cause: "solve" });
  expect(costs(await run.report({ state: finding.state })).MPI_Barrier).toBe(10000);
  run.free();
  run[Symbol.dispose]();
});

test("comparisons and studies", async () => {
  const sides = Object.entries({ base: [90, 100, 110], slow: [195, 205] }).flatMap(([side, all]) =>
    all.map((cost, n) => file(`${side}/run${n}.folded`, `main;solve ${cost}\n`)),
  );
  const labels = "{side}/run{n}.folded";
  const study = await open(sides, { labels, groupBy: ["side"], leaveOut: [], history: false });
  expect(await study.findings({ failAbove: 10, gate: "total" })).toMatchObject({
    verdict: "slower",
    growth_percent: 100,
    regression: expect.any(String),
  });
  expect((await study.report({ where: ["n=0"] })).metrics.map(({ total }) => total)).toEqual([
    90, 195,
  ]);
  const two = await open([new Blob(["main 1\n"]), new File(["main 2\n"], "b.folded")]);
  for (const options of [{ compare: true, scaling: undefined }, { repeats: true }]) {
    expect((await two.report(options)).runs).toHaveLength(2);
  }

  const sizes = [1, 2, 4, 8, 16].map((n) => file(`n${n}.folded`, `main ${7 + 3 * n * n}\n`));
  const law = await open(sizes, { labels: "n{size}.folded", model: "size", predict: 100 });
  expect((await law.report()).rows[0].values.predicted).toMatchObject({
    model: "7 + 3 * size^2",
    inclusive: expect.closeTo(30007),
  });
});
