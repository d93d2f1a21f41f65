// Builds the static site into dist/, the command into bin/, the library into lib/, and the
// notebook's widget into python/callscope/.
//
//   node scripts/build.mjs [--quick]

import { chmodSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { writeExample } from "./example.mjs";
import { ROOT, run } from "./run.mjs";
import { setUp } from "./setup.mjs";
import { buildWasm } from "./wasm.mjs";

setUp();
await buildWasm({ quick: process.argv.includes("--quick") });
writeExample(join(ROOT, "www/public/example"));
copyFileSync(join(ROOT, "example/primes.perf.gz"), join(ROOT, "www/public/example/primes.perf.gz"));
run("vite", ["build", "www", "--logLevel", "warn", "--mode", "offline"]);
run("vite", ["build", "www", "--logLevel", "warn"]);
run("vite", ["build", "www/library", "--logLevel", "warn"]);
run("vite", ["build", "www/notebook", "--logLevel", "warn"]);
run("vite", ["build", "www", "--logLevel", "warn", "--ssr", "cli/callscope.ts"]);
chmodSync(join(ROOT, "bin/callscope.js"), 0o755);
