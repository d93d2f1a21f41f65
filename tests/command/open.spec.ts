import { appendFileSync, cpSync, rmSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { fixture, startOpen } from "../support/command";
import { expect, scratch, test } from "../support/page";

test("it serves the page with its input", async ({ page, viewer }) => {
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
