import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { fixture, startOpen } from "../support/command";
import { expect, scratch, test } from "../support/page";

test("it serves the page with its input", async ({ page, visitor: viewer }) => {
  const { address, stop } = await startOpen([fixture("synthetic-v4")]);
  await page.goto(address);
  await expect(viewer.row("<total>")).toContainText("8.25 s");
  stop();
});

test("it serves a text above 2 GiB", { tag: "@release" }, async ({ page, viewer }) => {
  const file = scratch("large.folded", "");
  const lines = `main;${"x".repeat(992)} 1\n`.repeat(100_000);
  for (let count = 0; count < 22; count++) appendFileSync(file, lines);
  appendFileSync(file, "main;last 800000\n");
  const { address, stop } = await startOpen([file]);
  await page.goto(address);
  await expect(viewer.row("<total>")).toContainText("3.00 M", { timeout: 100_000 });
  stop();
  rmSync(file);
});

test("it serves nothing else, and to nobody else", async () => {
  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  scratch("db/src/a.c", "int a;");
  scratch("db/notes.txt", "private");
  symlinkSync(scratch("secret.c", "private"), scratch("db/src/link.c"));
  const { address, stop } = await startOpen([scratch("db")]);
  const { hostname, port, pathname } = new URL(address);
  // Unlike fetch, this sends a path as it is written.
  const status = (path, options = {}) =>
    new Promise((resolve) =>
      request({ hostname, port, path, ...options }, (r) => resolve(r.resume().statusCode)).end(),
    );

  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/#/);
  expect(await status(`${pathname}data/db/src/a.c`)).toBe(200);
  expect(await status(`${pathname}data/db/meta.db`, { headers: { Range: "bytes=0-9" } })).toBe(206);
  for (const path of ["db/notes.txt", "db/src/link.c", "db/../secret.c", "db/..%2fsecret.c", "%"]) {
    expect(await status(`${pathname}data/${path}`), path).toBe(404);
  }
  expect(await status("/data/db/meta.db")).toBe(404);
  expect(await status("/")).toBe(404);
  expect(await status(pathname, { headers: { Host: `elsewhere.example:${port}` } })).toBe(403);
  expect(await status(pathname, { method: "PUT" })).toBe(405);
  stop();
});

/** Serves a database with one source file. `get` takes a path inside that database. */
async function openDatabase() {
  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  scratch("db/src/a.c", "int a;");
  const { address, stop } = await startOpen([scratch("db")]);
  const get = async (path) => {
    const response = await fetch(new URL(`data/db/${path}`, address));
    return `${response.status} ${await response.text()}`;
  };
  return { get, stop };
}

for (const [how, content] of [
  ["shorter", "main 1\n"],
  ["of the same size", "main;other 2\n"],
  ["longer", "main;work 1\nmain;more 1\n"],
]) {
  test(`the page says that an input was overwritten by one ${how}`, async ({
    page,
    visitor: viewer,
  }) => {
    const { address, stop } = await startOpen([scratch("a.folded", "main;first 1\n")]);
    scratch("a.folded", content);
    await page.goto(address);
    await expect(viewer.alert).toContainText(
      /a\.folded: it was overwritten.*Run that command again/,
    );
    stop();
  });
}

test("an archive that was overwritten is named as the cause", async ({ page, visitor: viewer }) => {
  for (const name of ["db.tar", "db.tar.gz", "db.tgz"]) {
    execFileSync("tar", ["-caf", scratch(name), "-C", fixture(""), "synthetic-v4"]);
    const { address, stop } = await startOpen([scratch(name)]);
    scratch(name, "short");
    await page.goto(address);
    await expect(viewer.alert, name).toContainText("was overwritten");
    stop();
  }
});

test("a link that takes the place of a file or a folder is not followed", async () => {
  const { get, stop } = await openDatabase();
  const secret = scratch("private/a.c", "secret");
  rmSync(scratch("db/src/a.c"));
  symlinkSync(secret, scratch("db/src/a.c"));
  expect(await get("src/a.c")).toMatch(/^409 .*replaced by a symbolic link/);
  rmSync(scratch("db/src"), { recursive: true });
  symlinkSync(scratch("private"), scratch("db/src"));
  expect(await get("src/a.c")).toMatch(/^409 .*replaced by a symbolic link/);
  stop();
});

test("whatever takes the place of a file or a folder, the other files are served", async () => {
  const { get, stop } = await openDatabase();
  const [file, folder] = [scratch("db/src/a.c"), scratch("db/src")];
  expect(await get("src/a.c")).toBe("200 int a;");
  for (const [replace, reason] of [
    [() => {}, "it was removed"],
    [() => writeFileSync(folder, ""), "a folder above it was replaced by a file"],
    [() => symlinkSync(folder, folder), "leads in a circle"],
    [() => mkdirSync(file, { recursive: true }), "no file"],
    [() => mkdirSync(folder) ?? execFileSync("mkfifo", [file]), "no file"],
  ]) {
    execFileSync("rm", ["-rf", folder]);
    replace();
    expect(await get("src/a.c")).toMatch(new RegExp(`^409 .*${reason}`));
    expect(await get("meta.db")).toMatch(/^200 HPCTOOLKIT/);
  }
  stop();
});

test("an old address says what to do, and keeps the new one secret", async ({
  page,
  visitor: viewer,
}) => {
  const { address, stop } = await startOpen([fixture("solver.xml")]);
  const old = new URL(`/${"0".repeat(32)}/`, address).href;
  const response = await page.goto(old);
  expect(response.status()).toBe(404);
  await expect(page.locator("body")).toContainText(/earlier run.*printed in its terminal/);
  const sent = JSON.stringify([await response.allHeaders(), await response.text()]);
  expect(sent).not.toContain(new URL(address).pathname.slice(1, -1));

  // A tab that was left open asks for its data at the old address.
  await page.goto(address.replace("#url=", `#url=${old}`));
  await expect(viewer.alert).toContainText("earlier run");
  stop();
});
