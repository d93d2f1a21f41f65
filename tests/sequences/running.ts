/** Runs a sequence on the built core, and says after a failure how it came about. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.mjs";
import * as core from "../../www/pkg/callscope.js";
import { Sequence } from "./sequence";
import { filesAt } from "./viewer";

export const built = (name: string) => readFileSync(join(ROOT, "www/pkg", name));

/** `origin` says where the steps come from, such as a seed. */
export function runSequence(paths: string[], origin: string, run: (sequence: Sequence) => void) {
  core.initSync({ module: built("callscope_bg.wasm") });
  const files = paths.flatMap((path) => filesAt(path));
  const sequence = new Sequence(core, files);
  try {
    run(sequence);
  } catch (error) {
    const story = [origin, "Inputs:", ...paths, "Steps:", ...sequence.log];
    throw new Error([(error as Error).message, ...story].join("\n"), { cause: error });
  }
  sequence.free();
}
