// Published sites on disk.

import { cpSync, readdirSync } from "node:fs";
import { callscope, fixture } from "./command";
import { expect, scratch } from "./page";

export const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort().join("\n");

/** A copy of a fixture, with one source file. */
export function database(name, original = "synthetic-v4", source = "main.c") {
  cpSync(fixture(original), scratch(name), { recursive: true });
  scratch(`${name}/src/home/${source}`, "int main;");
  return scratch(name);
}

export function succeeds(...args) {
  const result = callscope(...args);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

export const publish = (site, ...args) => succeeds("publish", ...args, "--out", site);

export const experiments = (site) =>
  JSON.parse(succeeds("site", site, "list", "--format", "json").stdout).experiments;
