// The wheel's `callscope open`, directly and behind Jupyter's proxy.

import { join } from "node:path";
import { fixture, startOpen } from "../support/command";
import { expect, viewerOf } from "../support/page";
import { wheelEnvironment } from "../support/python";
import { test } from "./jupyter";

function startInstalled(env = {}) {
  const bin = wheelEnvironment();
  return startOpen([fixture("synthetic-v4")], join(bin, "callscope"), { PATH: bin, ...env });
}

test("it serves the page that it holds", async ({ page }) => {
  const { address, stop } = await startInstalled();
  await page.goto(address);
  await expect(viewerOf(page).row("<total>")).toContainText("8.25 s");
  stop();
});

test("the address that it prints in JupyterHub works through jupyter-server-proxy", async ({
  page,
  jupyter,
}) => {
  const prefix = new URL(jupyter).pathname;
  const { advice, stop } = await startInstalled({ JUPYTERHUB_SERVICE_PREFIX: prefix });
  const proxied = new URL(/^ +(\/user\S+)$/m.exec(await advice)[1], jupyter).href;
  for (const address of [proxied, proxied.replace("/proxy/", "/proxy/absolute/")]) {
    await page.goto(address);
    await expect(viewerOf(page).row("<total>")).toContainText("8.25 s");
  }
  stop();
});
