import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.mjs";
import { fixture, startOpen } from "../support/command";
import { expect, test } from "../support/page";

test("installed from a git URL or a tarball, it opens, reports and publishes with no Rust", async ({
  page,
  viewer,
}) => {
  test.setTimeout(1_800_000);
  const outside = mkdtempSync(join(tmpdir(), "callscope-"));
  // The builds share their dependencies with the checkout's, or each would take minutes.
  const env = { ...process.env, CARGO_TARGET_DIR: join(ROOT, "target/installed") };
  const run = (cwd, program, ...args) =>
    execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

  // A repository of the files as they are now, committed or not.
  const source = join(outside, "source");
  const files = run(
    ROOT,
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ).split("\0");
  const deleted = run(ROOT, "git", "ls-files", "-z", "--deleted").split("\0");
  for (const file of files.filter((file) => !deleted.includes(file)))
    cpSync(join(ROOT, file), join(source, file));
  run(source, "git", "init");
  run(source, "git", "add", ".");
  run(
    source,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@localhost",
    "commit",
    "-m",
    "test",
  );
  const [{ filename }] = JSON.parse(
    run(source, "npm", "pack", "--json", "--pack-destination", outside),
  );

  for (const spec of [join(outside, filename), `git+file://${source}`]) {
    const project = mkdtempSync(join(outside, "project-"));
    writeFileSync(join(project, "package.json"), "{}");
    run(project, "npm", "install", spec);
    const bin = join(project, "node_modules/.bin/callscope");
    const withNothingOnPath = (...args) =>
      execFileSync(process.execPath, [bin, ...args], { cwd: project, env: {}, encoding: "utf8" });
    expect(withNothingOnPath("report", fixture("solver.xml"))).toContain("100 s");
    expect(withNothingOnPath("publish", fixture("solver.xml"), "--out", "site")).toContain(
      "Published",
    );
    const { address, stop } = await startOpen([fixture("solver.xml")], bin);
    await page.goto(address);
    await expect(viewer.row("<total>")).toContainText("100 s");
    stop();
  }
  rmSync(outside, { recursive: true });
});
