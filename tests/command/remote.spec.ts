// `callscope open` on a machine that is not the user's own.

import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { dirname } from "node:path";
import { callscope, fixture, program, startOpen } from "../support/command";
import { expect, scratch, test } from "../support/page";

const SSH = { SSH_CONNECTION: "192.0.2.1 50000 192.0.2.7 22", USER: "me" };

function start(variables, flags = undefined) {
  const env = { PATH: `${dirname(scratch("bin/any"))}:${process.env.PATH}`, ...variables };
  return startOpen([fixture("synthetic-v4")], program(), env, flags);
}

test("over ssh, it prints the line that forwards its port", async () => {
  for (const [variables, target] of [
    [SSH, "me@192.0.2.7"],
    [{ ...SSH, SSH_CONNECTION: "192.0.2.1 50000 192.0.2.7 2222" }, "-p 2222 me@192.0.2.7"],
    [{ ...SSH, SLURMD_NODENAME: "node17" }, "-J me@192.0.2.7:22 me@node17"],
    [{ ...SSH, USER: "a;b" }, "'a;b@192.0.2.7'"],
  ]) {
    const { address, advice, stop } = await start(variables);
    const { port } = new URL(address);
    expect(await advice).toContain(`  ssh -L ${port}:127.0.0.1:${port} -N ${target}\n`);
    stop();
  }
});

test("only on the user's own machine does a browser get the secret as an argument", async () => {
  const log = scratch("opened");
  chmodSync(scratch("bin/xdg-open", `#!/bin/sh\necho "$1" >> "${log}"\n`), 0o755);
  const [shared, own] = [await start(SSH, []), await start({}, [])];
  await expect.poll(() => existsSync(log) && readFileSync(log, "utf8")).toBe(`${own.address}\n`);
  expect(await own.advice).not.toContain("ssh");
  for (const { stop } of [shared, own]) stop();
});

test("it works behind a proxy that keeps its own name, and still needs its secret", async ({
  page,
  visitor: viewer,
}) => {
  // As code-server does, this takes its own start off the path, and leaves the headers as they are.
  const proxy = createServer((asked, answer) => {
    const [, port, path] = /^\/proxy\/(\d+)(.*)/.exec(asked.url) ?? [];
    const headers = { ...asked.headers, host: "code.example" };
    if (port !== new URL(address).port) return answer.writeHead(404).end();
    const pass = (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
    request({ host: "127.0.0.1", port, path, headers }, pass)
      .on("error", () => answer.destroy())
      .end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const VSCODE_PROXY_URI = `http://127.0.0.1:${proxy.address().port}/proxy/{{port}}/`;
  const { address, advice, stop } = await start({ VSCODE_PROXY_URI });
  const [proxied] = /http\S+/.exec(await advice);
  await page.goto(proxied);
  await expect(viewer.row("<total>")).toContainText("8.25 s");
  const guessed = await fetch(proxied.replace(/[0-9a-f]{32}/, "0".repeat(32)));
  expect(guessed.status).toBe(404);
  stop();
  proxy.close().closeAllConnections();
});

test("a port that is taken is an error", async () => {
  const { address, stop } = await start({});
  expect(callscope("open", "--port", new URL(address).port)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("With --port 0"),
  });
  stop();
});
