// Listing, naming and removing the experiments of a site.

import { existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { callscope, fixture } from "../support/command";
import { test } from "../support/hosts";
import { expect, scratch } from "../support/page";
import { database, experiments, filesIn, publish, succeeds } from "../support/sites";

const names = (site) => experiments(site).map(({ name }) => name);

function edit(path, change) {
  const json = JSON.parse(readFileSync(path, "utf8"));
  change(json);
  writeFileSync(path, JSON.stringify(json));
}

test("experiments are listed, named and renamed", () => {
  const site = scratch("site");
  publish(site, database("db"), "--name", "Before");
  const { stdout } = publish(site, fixture("solver.xml"));
  const [first, second] = experiments(site);
  expect(stdout).toContain(`as ${second.id}.`);
  expect(succeeds("site", site).stdout.split("\n")).toEqual([
    expect.stringMatching(/^ID +PUBLISHED +SIZE +SOURCE CODE +NAME$/),
    expect.stringMatching(`^${first.id}  [\\d-]+ [\\d:]+ UTC +[\\d.]+ kB +1 file +Before$`),
    expect.stringMatching(`^${second.id} .* none +solver.xml$`),
    "",
  ]);

  succeeds("site", site, "rename", "solver.xml", "After");
  publish(site, fixture("solver.xml"));
  expect(experiments(site)).toEqual([first, { ...second, name: "After" }]);
  publish(site, fixture("solver.xml"), "--name", "callscope-manifest");
  expect(names(site)).toEqual(["Before", "callscope-manifest"]);
});

test("the page tells apart experiments of one name and day, also in an older list", async ({
  page,
  hosts,
}) => {
  const site = scratch("site");
  for (const cost of [1, 2, 3, 4]) {
    publish(site, scratch("a.folded", `main ${cost}\n`), "--name", "<i>Nightly</i>");
  }
  edit(`${site}/callscope.json`, (list) => {
    for (const entry of list.experiments.slice(0, 2)) delete entry.time;
  });
  await page.goto(await hosts.python(site));
  await expect(page.getByRole("link")).toHaveText(
    experiments(site)
      .map(
        ({ id, time }) => new RegExp(`^<i>Nightly</i>.*\\d${time ? ` ${time} UTC` : ""} · ${id}$`),
      )
      .reverse(),
  );
});

test("removing leaves the site as it was before that experiment", () => {
  const site = scratch("site");
  publish(site, fixture("solver.xml"));
  const state = () => [filesIn(site), readFileSync(`${site}/callscope.json`, "utf8")];
  const before = state();
  publish(site, database("db"), "--part-size", "1kB");
  publish(site, scratch("indexed.folded", "main;work 1\n".repeat(100_000)));
  expect(filesIn(site)).toContain("indexed.folded.index");
  expect(succeeds("site", site, "remove", experiments(site)[1].id, "indexed.folded").stderr).toBe(
    "",
  );
  expect(state()).toEqual(before);
});

test("a wrong word changes nothing", () => {
  const site = scratch("site");
  for (const cost of [1, 2]) publish(site, scratch("a.folded", `main ${cost}\n`));
  const before = experiments(site);
  for (const [args, message] of [
    [[site, "remove", "a.folded"], `${before[0].id}, ${before[1].id}`],
    [[site, "remove", before[0].id, "../.."], 'no experiment "../.."'],
    [[site, "remove"], "Use one of these"],
    [[site, "delete", before[0].id], "Use one of these"],
    [[site, "rename", before[0].id, "two", "words"], "Use one of these"],
    [[site, "rename", before[0].id, ""], "one line"],
    [[scratch("nowhere"), "list"], "no published site"],
    [[`${site}/${before[0].folder}`, "list"], "one experiment"],
  ]) {
    const { status, stderr } = callscope("site", ...args);
    expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  }
  expect(experiments(site)).toEqual(before);
});

test("removing keeps what Callscope did not put there, and follows no link", () => {
  const site = scratch("site");
  publish(site, database("db"));
  const [{ id, folder }] = experiments(site);
  scratch(`site/${folder}/db/notes.txt`, "mine");
  renameSync(`${site}/${folder}/db/src`, scratch("outside"));
  symlinkSync(scratch("outside"), `${site}/${folder}/db/src`);
  expect(succeeds("site", site, "remove", id).stderr).toContain(`${folder} stays public`);
  expect(filesIn(`${site}/${folder}`)).toMatch(/^db\ndb\/notes\.txt\ndb\/src($|\n)/);
  expect(filesIn(scratch("outside"))).toBe("home\nhome/main.c");
  expect(experiments(site)).toEqual([]);

  // The same data then gets the same folder, and must be whole in it.
  rmSync(`${site}/${folder}/db/src`);
  publish(site, scratch("db"));
  expect(filesIn(`${site}/${folder}`)).toMatch(/callscope\.json.*meta\.db.*notes\.txt.*main\.c/s);
});

test("an edited list or manifest makes it delete nothing else", () => {
  const site = scratch("site");
  publish(site, database("db"));
  publish(site, fixture("solver.xml"));
  const [db, solver] = experiments(site);
  const manifest = (...paths) =>
    JSON.stringify({
      format: "callscope-manifest",
      version: 1,
      files: paths.map((path) => ({ path, size: 4 })),
    });
  const kept = [
    scratch("outside.txt", "mine"),
    scratch("site/own/a.folded", "a 1\n"),
    scratch("site/own/callscope.json", manifest("a.folded")),
    `${site}/${db.folder}/db/meta.db`,
  ];
  scratch(`site/${solver.folder}/callscope.json`, manifest("../../../outside.txt"));
  scratch("site/data/callscope.json", manifest(`${db.folder.slice("data/".length)}/db/meta.db`));
  edit(`${site}/callscope.json`, (list) => {
    for (const folder of ["own", "data"]) {
      list.experiments.push({ folder, name: `${folder}\u001b[2J`, description: "", published: "" });
    }
  });
  expect(succeeds("site", site).stdout).toContain("own\\x1b[2J");
  succeeds("site", site, "remove", db.id, solver.id, "own");
  expect(kept.filter((path) => !existsSync(path))).toEqual([]);
  expect(filesIn(site)).not.toContain("main.c");
  expect(experiments(site).flatMap(({ listed, id }) => (listed ? [id] : []))).toEqual(["data"]);
});

test("an experiment that the list lacks is shown, warned of and removed", () => {
  const site = scratch("site");
  publish(site, database("db"));
  const [{ id }] = experiments(site);
  edit(`${site}/callscope.json`, (list) => list.experiments.pop());
  expect(succeeds("site", site).stdout).toContain(`${id}  not listed`);
  expect(publish(site, scratch("db"), "--no-source").stderr).toContain(`remove ${id}`);
  succeeds("site", site, "remove", id);
  expect(filesIn(site)).not.toContain(id);
});
