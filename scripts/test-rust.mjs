// Runs the Rust tests. The arguments go to `cargo test`.

import { join } from "node:path";
import { ROOT, run, step } from "./run.mjs";
import { setUp } from "./setup.mjs";

// Set-up may choose another Rust than the PATH's, and two would compile everything twice.
setUp();
step("Compiling and running the Rust tests", "4 minutes at first");
// The whole workspace gives the dependencies the wheel's features, so that it shares this build.
run("cargo", ["test", "--workspace", "--locked", "--quiet", ...process.argv.slice(2)], {
  env: {
    RUSTC_WRAPPER: join(ROOT, "scripts/rustc-for-tests"),
    CALLSCOPE_INNER_WRAPPER: process.env.RUSTC_WRAPPER ?? "",
  },
});
