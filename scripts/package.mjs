// Makes what users install, in packages/: the wheel, the npm tarball, and the viewer in one file.

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";
import { setUp } from "./setup.mjs";
import { buildWheel } from "./wheel.mjs";

const folder = join(ROOT, "packages");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
setUp();
// Packing builds the page first, which the other two hold.
run("npm", ["pack", "--silent", "--pack-destination", folder]);
run("node", [
  "bin/callscope.js",
  "export",
  "--to",
  "html",
  "--out",
  join(folder, "callscope.html"),
]);
buildWheel("portable", folder);
for (const name of readdirSync(folder)) console.log(`packages/${name}`);
