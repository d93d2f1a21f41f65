// Runs cargo-fuzz on the parsers, one after the other.
//
//   npm run fuzz -- [--seconds N] [TARGET...]

import { parseArgs } from "node:util";
import { findOnPath, output, run } from "./run.mjs";
import { cargoTool } from "./setup.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "120" } },
});
// The newest versions of its dependencies may need a newer Rust than this machine has.
cargoTool("cargo-fuzz", ["cargo-fuzz", "--locked"], () => !!findOnPath("cargo-fuzz"));

const limits = [`-max_total_time=${values.seconds}`, "-timeout=10", "-malloc_limit_mb=1100"];
for (const target of positionals.length > 0
  ? positionals
  : output("cargo", ["fuzz", "list"]).split("\n")) {
  // The crate has no unsafe code, and without a sanitizer stable Rust will do. Overflows are checked.
  run("cargo", ["fuzz", "run", "--sanitizer", "none", target, "--", ...limits]);
}
