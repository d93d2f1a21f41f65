import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.mjs";
import { fixture, startOpen } from "../support/command";
import { expect, test } from "../support/page";

// The builds of the copies share their dependencies, or each would take minutes longer.
const env = { ...process.env, CARGO_TARGET_DIR: join(ROOT, "target/installed") };
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

/** A folder outside the checkout, where Node can't find the checkout's packages. */
let outside = "";
test.beforeEach(() => {
  outside = mkdtempSync(join(tmpdir(), "callscope-"));
});
test.afterEach(() => rmSync(outside, { recursive: true }));

/** A copy of the files as they are now, committed or not, without anything that is built. */
function copyOfSource() {
  const source = join(outside, "source");
  const listed = (...which) => run(ROOT, "git", "ls-files", "-z", ...which).split("\0");
  const deleted = listed("--deleted");
  for (const file of listed("--cached", "--others", "--exclude-standard")) {
    if (!deleted.includes(file)) cpSync(join(ROOT, file), join(source, file));
  }
  return source;
}

function pack(source) {
  const printed = run(source, "npm", "pack", "--json", "--pack-destination", outside);
  return join(outside, JSON.parse(printed)[0].filename);
}

async function expectToWorkWithoutRust(spec, page, viewer) {
  const project = mkdtempSync(join(outside, "project-"));
  writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", "install", "--no-audit", spec);
  const bin = join(project, "node_modules/.bin/callscope");
  const withNothingOnPath = (...args) =>
    execFileSync(process.execPath, [bin, ...args], { cwd: project, env: {}, encoding: "utf8" });
  expect(withNothingOnPath("report", fixture("solver.xml"))).toContain("100 s");
  expect(withNothingOnPath("publish", fixture("solver.xml"), "--out", "site")).toContain(
    "Published",
  );
  await expectToServe(bin, page, viewer);
}

async function expectToServe(bin, page, viewer) {
  const { address, stop } = await startOpen([fixture("solver.xml")], bin);
  await page.goto(address);
  await expect(viewer.row("<total>")).toContainText("100 s");
  stop();
}

test("installed from a tarball, it opens, reports and publishes with no Rust", async ({
  page,
  viewer,
}) => {
  const source = copyOfSource();
  for (const built of ["bin", "dist", "lib"]) {
    cpSync(join(ROOT, built), join(source, built), { recursive: true });
  }
  // `prepare` would build all that again, and npm 10 runs it in spite of --ignore-scripts.
  const manifest = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  delete manifest.scripts.prepare;
  writeFileSync(join(source, "package.json"), JSON.stringify(manifest));
  await expectToWorkWithoutRust(pack(source), page, viewer);
});

test("a fresh clone builds itself when it is packed, or installed from a git URL", {
  tag: "@release",
}, async ({ page, viewer }) => {
  test.setTimeout(3_000_000);
  const source = copyOfSource();
  run(source, "git", "init");
  run(source, "git", "add", ".");
  const author = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  run(source, "git", ...author, "commit", "-m", "test");
  await expectToWorkWithoutRust(pack(source), page, viewer);
  await expectToWorkWithoutRust(`git+file://${source}`, page, viewer);

  run(outside, "python3", "-m", "venv", "environment");
  run(outside, "environment/bin/pip", "install", `git+file://${source}`);
  await expectToServe(join(outside, "environment/bin/callscope"), page, viewer);
});
