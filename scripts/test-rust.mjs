// Runs the Rust tests. The arguments go to `cargo test`.

import { run } from "./run.mjs";
import { setUp } from "./setup.mjs";

// Set-up may choose another Rust than the PATH's, and two would compile everything twice.
setUp();
run("cargo", ["test", "--locked", ...process.argv.slice(2)]);
