// Builds a wheel for this machine, as `pip install` of a checkout does.
//
//   node scripts/local-wheel.mjs FOLDER

import { setUp } from "./setup.mjs";
import { buildWheel } from "./wheel.mjs";

setUp();
buildWheel("local", process.argv[2] ?? "packages");
