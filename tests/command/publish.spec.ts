import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { promisify } from "node:util";
import { callscope, fixture, program, report } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";
import { database, experiments, filesIn, publish } from "../support/sites";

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

test("leaving out the source names each earlier copy that has it, and how to remove it", () => {
  const site = scratch("it's $(touch run) here");
  publish(site, database("db"), "--name", "First; `try`");
  publish(site, database("other", "synthetic-xml", "other.c"), "--name", "Unrelated");
  const [first] = experiments(site);

  // The same database under another name, and a new measurement of the same program.
  const renamed = database("renamed");
  rmSync(`${renamed}/src`, { recursive: true });
  for (const input of [renamed, database("again", "synthetic-xml")]) {
    expect(publish(site, input, "--no-source").stderr).toContain(first.id);
  }
  const { stderr } = publish(site, scratch("db"), "--no-source");
  expect(stderr).toContain(`still public: "First; \`try\`" (${first.id})`);
  expect(stderr).not.toContain("Unrelated");

  const command = stderr.trim().split("\n").at(-1);
  execFileSync("sh", ["-c", `callscope() { "$0" "$@"; }; ${command}`, program()]);
  expect(filesIn(site)).not.toContain("main.c");
  expect(experiments(site)).toHaveLength(4);
  expect(publish(site, scratch("db"), "--no-source").stderr).toBe("");
});

test("leaving out runs names an earlier copy that has them", () => {
  const site = scratch("site");
  for (const run of ["open", "secret"]) database(`study/${run}`);
  const study = [scratch("study"), "--compare", "--labels", "study/{kind}"];
  expect(publish(site, ...study, "--where", "kind=open").stderr).toBe("");
  publish(site, ...study);
  const { stderr } = publish(site, ...study, "--where", "kind=open");
  expect(stderr.match(/remove \w+$/gm)).toEqual([`remove ${experiments(site)[1].id}`]);
  execFileSync("tar", ["-czf", scratch("all.tgz"), "-C", scratch(""), "study"]);
  const packed = publish(site, scratch("all.tgz"), ...study.slice(1), "--where", "kind=open");
  expect(packed.stderr.match(/remove \w+$/gm)).toEqual([`remove ${experiments(site)[1].id}`]);
});

test("a database in small parts gives the same numbers", async ({ hosts }) => {
  const site = scratch("site");
  publish(site, database("db"), "--part-size", "1KiB");
  const data = `${site}/${experiments(site)[0].folder}`;
  expect(filesIn(data)).toContain("meta.db.part1");
  expect(execFileSync("find", [data, "-type", "f", "-size", "+1024c"]).toString()).toBe("");
  const host = await hosts.faulty(site, () => false);
  const args = ["report", "--stats", "--format", "json", "--state", link(host, host)];
  const { stdout } = await promisify(execFile)(program(), args);
  expect(JSON.parse(stdout).rows).toEqual(report(scratch("db"), "--stats").rows);
});

test("it names every file that is larger than the part size, and why", () => {
  const site = scratch("site");
  const large = scratch("large.folded", `main;${"x".repeat(992)} 1\n`.repeat(30_000));
  expect(publish(site, large, "--part-size", "25MiB").stderr).toBe("");
  expect(statSync(`${site}/${experiments(site)[0].folder}/large.folded.part0`).size).toBe(25 << 20);

  scratch("site/film.mp4", Buffer.alloc(1e6 + 1));
  scratch("site/.git/pack", Buffer.alloc(1e6 + 1));
  const { stderr } = publish(site, large, "--part-size", "1MB");
  expect(stderr).toMatch(/\.wasm \([\d.]+ MB\).*can't be split/);
  expect(stderr).toContain("film.mp4 (1 MB). It belongs to no experiment");
  expect(stderr).toMatch(new RegExp(`part0 \\(26.2 MB.*\\n.*remove ${experiments(site)[0].id}`));
  expect(stderr).not.toMatch(new RegExp(`pack|${experiments(site)[1].id}`));
});

test("a bad name or part size writes nothing", () => {
  const clashing = [scratch("a", "main 1\n".repeat(200)), scratch("a.part0", "main 1\n")];
  for (const [args, message] of [
    [["--part-size", "25"], "such as 25MiB"],
    [["--part-size", "25M"], "such as 25MiB"],
    [["--part-size=-1MB"], "such as 25MiB"],
    [["--part-size", "1kB", ...clashing], "both be stored as a.part0"],
    [["--name", " "], "one line"],
    [["--name", "a\nb"], "one line"],
  ]) {
    const result = callscope("publish", fixture("solver.xml"), ...args, "--out", scratch("site"));
    expect([result.status, result.stderr]).toEqual([1, expect.stringContaining(message)]);
  }
  expect(existsSync(scratch("site"))).toBe(false);
});

test("a report can follow a link to its hosted data", async ({ hosts }) => {
  const host = await hosts.faulty(fixture(""), () => false);
  const [{ state, labels }] = JSON.parse(readFileSync(fixture("links.json"), "utf8"));
  const args = [
    "report",
    "--format",
    "json",
    "--state",
    `${link(host, "solver.xml")}&state=${state}`,
  ];
  const { stdout } = await promisify(execFile)(program(), args);
  expect(JSON.parse(stdout).rows.map(({ name }) => name)).toEqual(labels);
});
