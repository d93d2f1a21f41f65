// The command reads from hosts, also from those that misbehave.

import { execFile } from "node:child_process";
import { gzipSync } from "node:zlib";
import { fixture, program, report } from "../support/command";
import { link, serveBytes, test } from "../support/hosts";
import { expect, scratch } from "../support/page";
import { publish } from "../support/sites";

const TOTAL = 8248147;

/** The hosts run in this process, so the command must not block it. */
function reportWith(env, ...args) {
  return new Promise((resolve) =>
    execFile(
      program(),
      ["report", ...args, "--format", "json"],
      { maxBuffer: 1 << 28, env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve(error ? { stderr } : { ...JSON.parse(stdout), stderr }),
    ),
  );
}

const reportOn = (...args) => reportWith({}, ...args);

test("a database opens by its folder or a file, with ranges and without", async ({ hosts }) => {
  const { rows } = report(fixture("synthetic-v4"), "--stats");
  for (const host of [(await hosts.nginx(fixture(""))).site, await hosts.python(fixture(""))]) {
    for (const path of ["synthetic-v4/", "synthetic-v4", "synthetic-v4/meta.db"]) {
      expect((await reportOn(host + path, "--stats")).rows, host + path).toEqual(rows);
    }
  }
});

test("a site, a link, and an address beside a path are inputs", async ({ hosts }) => {
  publish(scratch("site"), fixture("synthetic-v4"), "--part-size", "2kB");
  const host = await hosts.faulty(scratch("site"), () => false);
  for (const input of [host, link(`${host}index.html`, "./")]) {
    expect((await reportOn(input)).metrics[0].total).toBe(TOTAL);
  }
  const { runs } = await reportOn(host, fixture("solver.xml"), "--compare");
  expect(runs.map(({ name }) => name)).toEqual(["synthetic-v4", "solver.xml"]);
});

test("HTTPS is read only from a host with a trusted certificate", async ({ hosts }) => {
  const { address, certificate } = await hosts.secure(fixture("solver.folded"));
  const trusting = { SSL_CERT_FILE: certificate, NODE_EXTRA_CA_CERTS: certificate };
  expect((await reportWith(trusting, address)).metrics[0].total).toBe(100);
  expect(await reportOn(address)).toEqual({ stderr: expect.stringContaining("certificate") });
});

test("a host that cuts ranges short and states no size gives the whole file", async ({ hosts }) => {
  const bytes = Buffer.from("main;work 1\n".repeat(20_000));
  scratch("host/a.folded", bytes);
  const host = await hosts.faulty(scratch("host"), (request, response) => {
    const [start, last] = request.headers.range.match(/\d+/g)?.map(Number) ?? [];
    const body = bytes.subarray(start, Math.min(last + 1 || Infinity, start + 65536));
    if (body.length === 0) return response.writeHead(416).end();
    const range = `bytes ${start}-${start + body.length - 1}/*`;
    return response.writeHead(206, { "Content-Range": range }).end(body);
  });
  expect((await reportOn(`${host}a.folded`)).metrics[0].total).toBe(20_000);
});

test("a manifest that was written by hand opens, or its fault is named", async ({ hosts }) => {
  scratch("host/a.folded", "main;f 1234\n");
  const host = await hosts.faulty(scratch("host"), () => false);
  const reportWith = (size) => {
    const files = `[{ "path": "a.folded", "size": ${size} }]`;
    const fields = `"format": "callscope-manifest",\r\n"version": 1.0, "files": ${files}`;
    scratch("host/callscope.json", `\ufeff{ ${fields} }`);
    return reportOn(host);
  };
  expect((await reportWith("12.0")).metrics[0].total).toBe(1234);
  expect((await reportWith("-1")).stderr).toContain("-1 is no size at line 2");
});

test("a long text comes in few requests", async ({ hosts }) => {
  scratch("host/a.folded", `main;${"x".repeat(992)} 1\n`.repeat(20_000));
  let count = 0;
  const host = await hosts.faulty(scratch("host"), () => void count++);
  expect((await reportOn(`${host}a.folded`)).metrics[0].total).toBe(20_000);
  expect(count).toBeLessThan(6);
});

test("a passing failure and a file that is stored compressed cost no data", async ({ hosts }) => {
  let count = 0;
  const flaky = await hosts.faulty(fixture(""), ({ url }, response) => {
    if (!url.endsWith("profile.db") || ++count > 2) return false;
    return count === 1 ? response.writeHead(503).end() : response.destroy();
  });
  const packed = await hosts.faulty(fixture(""), (request, response, bytes) => {
    if (bytes)
      serveBytes(request, response, gzipSync(bytes, { level: 0 }), { "Content-Encoding": "gzip" });
    return bytes;
  });
  for (const host of [flaky, packed]) {
    const { metrics, stderr } = await reportOn(`${host}synthetic-v4/`);
    expect([metrics?.[0].total, stderr]).toEqual([TOTAL, ""]);
  }
});

test("a lasting failure names the file and the cause", async ({ hosts }) => {
  let version = 0;
  for (const [cause, answer] of [
    ["not found (404)", (_, response) => response.writeHead(404).end()],
    ["refuses to send it (403)", (_, response) => response.writeHead(403).end()],
    ["answered 500", (_, response) => response.writeHead(500).end()],
    ["perhaps a login page", (_, response) => response.end("<!DOCTYPE html><p>Sign in")],
    ["drops the connection", (_, response) => response.destroy()],
    ["changed on the server", (...args) => serveBytes(...args, { ETag: `"${version++}"` })],
  ]) {
    const host = await hosts.faulty(fixture(""), (request, response, bytes) => {
      if (request.url.endsWith("profile.db")) answer(request, response, bytes);
      return request.url.endsWith("profile.db");
    });
    const { stderr, rows } = await reportOn(`${host}synthetic-v4/`, "--stats");
    expect([rows, stderr]).toEqual([undefined, expect.stringContaining(cause)]);
    expect(stderr).toContain("profile.db");
  }
});
