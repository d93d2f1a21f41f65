// Installs what the build needs and the machine lacks, and puts it on this process's PATH.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { CACHE, findOnPath, output, putOnPath, ROOT, run, step } from "./run.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

export function setUp() {
  installPackages();
  putOnPath(join(ROOT, "node_modules/.bin"));
  installTarget();
}

function installPackages() {
  const changed = (/** @type {string} */ path) =>
    statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // npm writes its list of what is installed at about the same moment as the lock file.
  const isCurrent =
    changed("node_modules/.package-lock.json") >= changed("package-lock.json") - 5000;
  if (isCurrent && existsSync(join(ROOT, "node_modules/vite"))) return;
  // An npm that runs this script passes its own options down, such as --global or --dry-run.
  const options = ["--include=dev", "--ignore-scripts", "--global=false", "--dry-run=false"];
  step("Installing the npm packages", "20 seconds");
  run("npm", ["ci", "--prefix", ROOT, "--no-audit", "--no-fund", ...options]);
}

function installTarget() {
  if (existsSync(output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]))) return;
  const prefix = join(CACHE, `rust-${CONDA_RUST}`);
  const isInstalled = existsSync(join(prefix, "lib/rustlib", WASM_TARGET));
  if (!isInstalled && !findOnPath("micromamba")) {
    step("Installing Rust's WebAssembly target with rustup", "a minute");
    run("rustup", ["target", "add", WASM_TARGET]);
    return;
  }
  if (!isInstalled) {
    step("Installing Rust with its WebAssembly target from conda-forge", "a minute");
    const rust = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
    const where = ["--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge"];
    run("micromamba", ["create", ...where, ...rust, "binaryen"]);
  }
  putOnPath(join(prefix, "bin"));
}

/**
 * The `bin` folder of a Python environment with these packages.
 * @param {string} name
 * @param {string[]} requirements arguments to `pip install`
 */
export function pythonEnvironment(name, requirements) {
  const folder = join(CACHE, name);
  if (!existsSync(join(folder, "bin/pip"))) {
    step(`Installing the Python packages for ${name}`, "a minute");
    run("python3", ["-m", "venv", folder]);
  }
  const quietly = ["--quiet", "--disable-pip-version-check"];
  run(join(folder, "bin/pip"), ["install", ...quietly, ...requirements]);
  return join(folder, "bin");
}
