// Runs cargo-fuzz on the parsers, one after the other.
//
//   npm run fuzz -- [--seconds N] [TARGET...]

import { join } from "node:path";
import { parseArgs } from "node:util";
import { CACHE, findOnPath, output, putOnPath, run, step } from "./run.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "120" } },
});

const root = join(CACHE, "cargo-fuzz");
putOnPath(join(root, "bin"));
if (!findOnPath("cargo-fuzz")) {
  step("Compiling cargo-fuzz", "2 minutes, once");
  // Without --locked, its dependencies may need a newer Rust than this machine has.
  run("cargo", ["install", "cargo-fuzz", "--quiet", "--locked", "--debug", "--root", root]);
}

const limits = [`-max_total_time=${values.seconds}`, "-timeout=10", "-malloc_limit_mb=1100"];
for (const target of positionals.length > 0
  ? positionals
  : output("cargo", ["fuzz", "list"]).split("\n")) {
  // The crate has no unsafe code, and without a sanitizer stable Rust will do. Overflows are checked.
  run("cargo", ["fuzz", "run", "--sanitizer", "none", target, "--", ...limits]);
}
