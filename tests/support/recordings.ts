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
