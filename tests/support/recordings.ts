/** Small recordings whose costs a test states itself. */

import { scratch } from "./page";

/** Writes the files into the test's folder `name`, and returns that. */
export function folder(name, files) {
  for (const [path, content] of Object.entries(files)) scratch(`${name}/${path}`, content);
  return scratch(name);
}

/** One folded file a rank, with these costs in `work`. */
export function rankFiles(costs, pathOf = (rank) => `rank${rank}.folded`) {
  return Object.fromEntries(costs.map((cost, rank) => [pathOf(rank), `main;work ${cost}\n`]));
}

/** The text of `perf script`. Each thread is its command and ids, a function, and its samples of 10 ms. */
export function perfScript(threads, { start = 100, event = "10000000 cpu-clock" } = {}) {
  const samples = threads.flatMap(([thread, leaf, count]) =>
    Array.from({ length: count }, (_, index) => {
      const time = (start + index / 100).toFixed(6);
      return `${thread} ${time}: ${event}:\n\t10 ${leaf} (app)\n\t20 step (app)\n\t30 main (app)\n\n`;
    }),
  );
  return samples.join("");
}

/** Four functions with a little noise. `solve` costs `solve`, and the others 3000 together. */
export function noisyRun(step, solve = 1000) {
  const costs = Object.entries({ solve, pack: 1000, dot: 1000, print: 1000 });
  const noise = (place) => (((step + 1) * (place + 2) * 7) % 11) - 5;
  return costs.map(([name, cost], place) => `main;${name} ${cost + noise(place)}\n`).join("");
}

/** A folder of such runs, one for each of the costs of `solve`. */
export function noisyRuns(name, costs) {
  const files = costs.map((cost, step) => [`c${step + 1}.folded`, noisyRun(step, cost)]);
  return folder(name, Object.fromEntries(files));
}

/** Runs on 2 to 32 ranks. On each rank, `solve` costs 1000, and `gather` as much as there are ranks. */
export function weakScaling(name) {
  const files = [2, 4, 8, 16, 32].map((ranks) => [
    `np${ranks}.folded`,
    `main;solve ${1000 * ranks}\nmain;gather ${ranks * ranks}\n`,
  ]);
  return folder(name, Object.fromEntries(files));
}
