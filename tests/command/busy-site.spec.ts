// Commands that change one site at once, and commands that are killed or stand still.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, truncateSync, utimesSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.mjs";
import { fixture, program } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { database, experiments, filesIn, publish } from "../support/sites";

/** `settings` are variables of the environment that `interpose.c` reads. */
function start(args, settings = {}) {
  const library = scratch("interpose.so");
  const source = join(ROOT, "tests/support/interpose.c");
  if (!existsSync(library)) execFileSync("cc", ["-shared", "-fPIC", "-o", library, source, "-ldl"]);
  const child = spawn(program(), args, {
    env: { ...process.env, ...settings, LD_PRELOAD: library },
  });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, stderr }));
  return { child, ended };
}

/** Makes the command send itself `signal` when it is about to replace the site's list. */
const signalBeforeList = (site, signal) => ({
  SIGNAL_BEFORE: `${site}/callscope.json`,
  SIGNAL_NUMBER: String(constants.signals[signal]),
});

const profile = (name) => scratch(`${name}.folded`, `main;${name} 1\n`);
const names = (site) => experiments(site).map(({ name }) => name ?? "not listed");

async function startLongCopy(site) {
  truncateSync(`${database("db")}/trace.db`, 20e9);
  const started = start(["publish", scratch("db"), "--out", site]);
  await expect.poll(() => filesIn(site), { intervals: [20] }).toContain("trace.db.part0");
  return started;
}

test("ten publishes, a removal and a renaming at once all take effect", async () => {
  const site = scratch("site");
  for (const name of ["gone", "old"]) publish(site, profile(name), "--name", name);
  const jobs = Array.from({ length: 10 }, (_, number) => `job${number}`);
  const commands = [
    ...jobs.map((job) => ["publish", profile(job), "--name", job, "--out", site]),
    ["site", site, "remove", "gone"],
    ["site", site, "rename", "old", "renamed"],
  ];
  for (const { ended } of commands.map((args) => start(args, { SAME_PID: "1" }))) {
    const { status, stderr } = await ended;
    expect(status, stderr).toBe(0);
  }
  expect(names(site).sort()).toEqual([...jobs, "renamed"]);
  expect(filesIn(site)).not.toMatch(/\.callscope-|gone/);
});

test("a publish that is killed while it copies leaves the site whole, and is cleared away", async () => {
  const site = scratch("site");
  publish(site, fixture("solver.xml"));
  const state = () => [filesIn(site), readFileSync(`${site}/callscope.json`, "utf8")];
  const [files, list] = state();
  const { child, ended } = await startLongCopy(site);
  child.kill("SIGKILL");
  await ended;
  expect(state().map((text) => text.replace(/^\.callscope.*\n/gm, ""))).toEqual([files, list]);
  publish(site, fixture("solver.xml"));
  expect(state()).toEqual([files, list]);
});

test("Ctrl+C leaves nothing behind", async () => {
  const site = scratch("site");
  publish(site, fixture("solver.xml"));
  const before = filesIn(site);
  const { child, ended } = await startLongCopy(site);
  child.kill("SIGINT");
  expect((await ended).signal).toBe("SIGINT");
  expect(filesIn(site)).toBe(before);
});

test("an input that is overwritten during the copy is not published", async () => {
  const site = scratch("site");
  publish(site, fixture("solver.xml"));
  const before = filesIn(site);
  const { ended } = await startLongCopy(site);
  utimesSync(scratch("db/trace.db"), 1, 1);
  expect(await ended).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("trace.db: it was overwritten while it was being published"),
  });
  expect(filesIn(site)).toBe(before);
});

test("a command that is killed with the lock blocks no others", async () => {
  const site = scratch("site");
  const args = (name) => ["publish", profile(name), "--name", name, "--out", site];
  await start(args("killed"), signalBeforeList(site, "SIGKILL")).ended;
  expect(existsSync(`${site}/.callscope-lock`)).toBe(true);
  await Promise.all(["a", "b", "c"].map((name) => start(args(name)).ended));
  expect(names(site).sort()).toEqual(["a", "b", "c", "not listed"]);
  expect(filesIn(site)).not.toContain(".callscope-");
});

test("a command that wakes up after losing the lock undoes nothing, and starts again", async () => {
  const site = scratch("site");
  const args = ["publish", profile("slow"), "--out", site];
  const { child, ended } = start(args, signalBeforeList(site, "SIGSTOP"));
  try {
    await once(child.stderr, "data");
    publish(site, profile("quick"));
  } finally {
    child.kill("SIGCONT");
  }
  expect(await ended).toMatchObject({ status: 0, stderr: expect.stringContaining("starts again") });
  expect(names(site)).toEqual(["quick.folded", "slow.folded"]);
});

test("a removal that is killed can be run again", async () => {
  const site = scratch("site");
  publish(site, database("db"));
  await start(["site", site, "remove", "db"], signalBeforeList(site, "SIGKILL")).ended;
  expect(names(site)).toEqual(["db"]);
  expect((await start(["site", site, "remove", "db"]).ended).status).toBe(0);
  expect(names(site)).toEqual([]);
  expect(filesIn(site)).not.toMatch(/main\.c|\.callscope-/);
});
