import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { promisify } from "node:util";
import { BIN, callscope, fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

const filesIn = (folder) => readdirSync(folder, { recursive: true }).join("\n");

test("it says that it copies source files, and can leave them out", () => {
  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  scratch("db/src/home/main.c", "int main;");
  scratch("db/notes.txt", "private");
  execFileSync("tar", ["-czf", scratch("db.tgz"), "-C", scratch("."), "db"]);
  for (const input of ["db", "db.tgz"]) {
    const [full, bare] = [scratch(`${input}-full`), scratch(`${input}-bare`)];
    expect(callscope("publish", scratch(input), "--out", full).stdout).toMatch(
      /1 source file.*--no-source/,
    );
    expect(filesIn(full)).toContain("src/home/main.c");
    expect(callscope("publish", scratch(input), "--out", bare, "--no-source").status).toBe(0);
    expect(filesIn(bare)).toContain("meta.db");
    expect(filesIn(bare)).not.toMatch(/main\.c|notes|tgz/);
  }
});

test("it publishes no broken input, and overwrites no other site", () => {
  const cut = scratch("cut.xml", readFileSync(fixture("solver.xml")).subarray(0, 2000));
  expect(callscope("publish", cut, "--out", scratch("site")).stderr).toContain("cut short");
  const page = scratch("site/index.html", "<p>Mine");
  expect(callscope("publish", fixture("solver.xml"), "--out", scratch("site")).status).toBe(1);
  expect([filesIn(scratch("site")), readFileSync(page, "utf8")]).toEqual(["index.html", "<p>Mine"]);
});

test("an interrupted run leaves the earlier site whole", async () => {
  const site = scratch("site");
  callscope("publish", fixture("solver.xml"), "--out", site);
  const state = () => [
    filesIn(site)
      .replace(/^\.callscope.*\n?/gm, "")
      .trim(),
    readFileSync(`${site}/callscope.json`, "utf8"),
  ];
  const before = state();

  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  truncateSync(scratch("db/trace.db"), 20e9);
  const child = spawn("node", [BIN, "publish", scratch("db"), "--out", site]);
  await expect.poll(() => filesIn(site), { intervals: [20] }).toContain("trace.db.part0");
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(state()).toEqual(before);

  callscope("publish", fixture("solver.xml"), "--out", site);
  expect(filesIn(site)).not.toContain("unfinished");
});

test("a report can follow a link to its hosted data", async ({ hosts }) => {
  const host = await hosts.faulty(fixture(""), () => false);
  const [{ state, labels }] = JSON.parse(readFileSync(fixture("links.json"), "utf8"));
  const args = [
    BIN,
    "report",
    "--format",
    "json",
    "--state",
    `${link(host, "solver.xml")}&state=${state}`,
  ];
  const { stdout } = await promisify(execFile)("node", args);
  expect(JSON.parse(stdout).rows.map(({ name }) => name)).toEqual(labels);
});
