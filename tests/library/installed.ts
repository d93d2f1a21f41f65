// A project outside the checkout, which has installed the packed tarball.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ROOT } from "../../scripts/run.mjs";
import { test as base } from "../support/hosts";

const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe" });

/** Packs what is built. `prepare` would build it again, and npm 10 runs that in any case. */
function pack(outside) {
  const source = join(outside, "source");
  for (const built of ["bin", "dist", "lib"]) {
    cpSync(join(ROOT, built), join(source, built), { recursive: true });
  }
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  writeFileSync(join(source, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const [{ filename }] = JSON.parse(npm(source, "pack", "--json", "--pack-destination", outside));
  return join(outside, filename);
}

export const test = base.extend({
  project: [
    async ({ browserName: _ }, use) => {
      const outside = mkdtempSync(join(tmpdir(), "callscope-"));
      const folder = join(outside, "project");
      const write = (name, content) => {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), content);
        return join(folder, name);
      };
      write("package.json", '{ "type": "module" }');
      npm(folder, "install", "--offline", "--no-audit", pack(outside));
      await use({ folder, write });
      rmSync(outside, { recursive: true });
    },
    { scope: "worker" },
  ],
});

/** Runs one of the checkout's tools in `folder`. */
export function tool(folder, name, ...args) {
  const program = join(ROOT, "node_modules/.bin", name);
  try {
    execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  } catch ({ stdout, stderr }) {
    throw new Error(`${name} failed:\n${stdout}${stderr}`);
  }
}
