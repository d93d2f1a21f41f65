// JupyterLab on 127.0.0.1, with one notebook, from the environment that has the wheel.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { freePorts } from "../support/hosts";
import { test as base, expect, scratch } from "../support/page";
import { wheelEnvironment } from "../support/python";

/** As behind JupyterHub, the server is under a path, and its pages may be in no frame. */
const BASE_URL = "/user/test/";
const HEADERS = { "Content-Security-Policy": "frame-ancestors 'none'" };

function writeNotebook(sources) {
  const cells = sources.map((source, index) => ({
    id: `cell-${index}`,
    cell_type: "code",
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  }));
  const metadata = { kernelspec: { name: "python3", display_name: "Python 3" } };
  const notebook = { nbformat: 4, nbformat_minor: 5, metadata, cells };
  return scratch("lab/test.ipynb", JSON.stringify(notebook));
}

function startServer(port, token) {
  const bin = wheelEnvironment();
  const config = {
    ServerApp: {
      ip: "127.0.0.1",
      port,
      base_url: BASE_URL,
      root_dir: scratch("lab"),
      allow_root: true,
      tornado_settings: { headers: HEADERS },
    },
    IdentityProvider: { token },
    LabApp: {
      open_browser: false,
      expose_app_in_browser: true,
      // These three would reach for the network.
      news_url: null,
      extension_manager: "readonly",
      check_for_updates_class: "jupyterlab.NeverCheckForUpdate",
    },
  };
  const folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"];
  const env = {
    ...process.env,
    ...Object.fromEntries(folders.map((name) => [name, scratch(name)])),
    PATH: bin,
  };
  // The question about news would cover a corner of the notebook.
  const settings = "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension";
  scratch(`${settings}/notification.jupyterlab-settings`, '{ "fetchNews": "false" }');
  // Without subshells, as in ipykernel 6, a running cell holds up the messages of widgets.
  scratch(
    `${settings}/kernels-settings.jupyterlab-settings`,
    '{ "commsOverSubshells": "disabled" }',
  );
  const file = scratch("jupyter.json", JSON.stringify(config));
  return spawn(join(bin, "jupyter-lab"), [`--config=${file}`], { env, stdio: "ignore" });
}

export const test = base.extend({
  /** The address of a server for the test's folder `lab`, to which the page is logged in. */
  jupyter: async ({ page }, use) => {
    const [[port], token] = [await freePorts(1), randomUUID()];
    const address = `http://127.0.0.1:${port}${BASE_URL}`;
    mkdirSync(scratch("lab"));
    const server = startServer(port, token);
    const answers = () => fetch(`${address}api`).then(Boolean, () => false);
    try {
      await expect.poll(answers, { timeout: 60_000, intervals: [200] }).toBe(true);
      await page.goto(`${address}api/me?token=${token}`);
      await use(address);
    } finally {
      if (server.kill()) await once(server, "exit");
    }
  },

  /** Opens a notebook with these cells. */
  openNotebook: async ({ page, jupyter }, use) => {
    await use(async (sources) => {
      const path = writeNotebook(sources);
      await page.goto(`${jupyter}lab/tree/test.ipynb`);
      await page.waitForFunction(
        () =>
          window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === "idle",
      );

      /** Runs one of JupyterLab's commands on a cell. */
      const command = (name, index = 0, isAwaited = true) =>
        page.evaluate(
          ([name, index, isAwaited]) => {
            jupyterapp.shell.currentWidget.content.activeCellIndex = index;
            const done = jupyterapp.commands.execute(name).then(() => {});
            return isAwaited && done;
          },
          [name, index, isAwaited],
        );
      const output = (index) =>
        page.locator(`.jp-Cell[data-windowed-list-index="${index}"] .jp-OutputArea`);
      await command("application:toggle-left-area");
      return {
        path,
        command,
        /** Runs a cell to its end, and returns its output. */
        run: (index) => command("notebook:run-cell", index).then(() => output(index)),
        /** As `run`, for a cell that may go on. */
        start: (index) => command("notebook:run-cell", index, false).then(() => output(index)),
        restartKernel: () =>
          page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()),
      };
    });
  },
});
