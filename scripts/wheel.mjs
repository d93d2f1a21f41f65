// Builds the wheel: the Python package, its native module, and the native command. Both of these hold
// the page, which must have been built.

import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { output, putOnPath, ROOT, run, step, targetFolder, WITHOUT_HOME } from "./run.mjs";
import { pythonEnvironment } from "./setup.mjs";

/** The same version is in pyproject.toml, for pip. */
const MATURIN = "maturin>=1.17,<2";
/** Zig links against an older glibc than the machine has. */
const ZIG = "ziglang==0.15.2";

/**
 * `portable` runs on any Linux with glibc 2.28, and `local` only where it is built. `quick` is as
 * `local`, but hardly optimised.
 * @param {"portable" | "local" | "quick"} kind
 * @param {string} folder
 */
export function buildWheel(kind, folder) {
  const usesZig = kind === "portable" && process.platform === "linux";
  // pip brings its own maturin.
  if (kind !== "local") putOnPath(pythonEnvironment("tools", usesZig ? [MATURIN, ZIG] : [MATURIN]));
  const platform = /^host: (.*)$/m.exec(output("rustc", ["-vV"]))?.[1] ?? "";
  const profile =
    kind === "quick"
      ? ["--profile", "dev", "--compression-method", "stored"]
      : ["--release", "--strip"];
  const linux = usesZig
    ? ["--zig", "--target", platform, "--compatibility", "manylinux_2_28"]
    : ["--compatibility", "linux"];
  const maturin = (/** @type {string[]} */ ...args) =>
    run(
      "maturin",
      ["build", "--quiet", ...profile, ...(process.platform === "linux" ? linux : []), ...args],
      {
        env: {
          MATURIN_NO_MISSING_BUILD_BACKEND_WARNING: "1",
          ...(kind === "portable" && { CARGO_ENCODED_RUSTFLAGS: WITHOUT_HOME }),
        },
      },
    );

  step(
    "Building the wheel",
    kind === "quick" ? "3 minutes, or one after the Rust tests" : "8 minutes at first",
  );
  const scripts = join(ROOT, "python/data/scripts");
  rmSync(scripts, { recursive: true, force: true });
  mkdirSync(scripts, { recursive: true });
  // maturin puts either a module or programs into a wheel. So a first wheel is made only for its
  // program, whose glibc maturin then checks too.
  const scratch = mkdtempSync(join(tmpdir(), "callscope-"));
  maturin("--bindings", "bin", "--out", scratch);
  rmSync(scratch, { recursive: true });
  const built = join(
    targetFolder(),
    usesZig ? platform : "",
    kind === "quick" ? "debug" : "release",
  );
  copyFileSync(join(built, "callscope-for-wheel"), join(scripts, "callscope"));
  chmodSync(join(scripts, "callscope"), 0o755);
  maturin("--bindings", "pyo3", "--out", folder);
}
