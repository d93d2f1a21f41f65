// The installed library, in a page. The numbers are those written into the fixtures.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { fixture } from "../support/command";
import { expect } from "../support/page";
import { test, tool } from "./installed";

const SCRIPT = `import { open } from "callscope";
const [input, output] = ["input", "output"].map((name) => document.querySelector(name));
async function show(inputs) {
  const { metrics } = await (await open(inputs)).report({ depth: 0 });
  output.textContent = metrics.map(({ name, total }) => name + " = " + total).join();
}
input.onchange = () => show([...input.files]);
show("solver.folded").catch((error) => (output.textContent = error.message));`;

const BODY = `<input type="file" webkitdirectory><output></output>
<script type="module" src="./main.js"></script>`;

async function expectToWork(page, address) {
  await page.goto(address);
  await expect(page.locator("output")).toHaveText("samples = 100");
  await page.setInputFiles("input", fixture("synthetic-v4"));
  await expect(page.locator("output")).toContainText("CPUTIME (usec) = 8248147");
}

test("it works as a plain module, and says where its wasm should be", async ({
  page,
  project,
  hosts,
}) => {
  const imports = { callscope: "../node_modules/callscope/lib/browser.js" };
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  project.write("plain/index.html", `<!doctype html>${map}${BODY}`);
  project.write("plain/main.js", SCRIPT);
  cpSync(fixture("solver.folded"), join(project.folder, "plain/solver.folded"));
  await expectToWork(page, `${await hosts.python(project.folder)}plain/`);

  await page.route("**/*.wasm", (route) => route.fulfill({ body: "<!doctype html>" }));
  await page.reload();
  await expect(page.locator("output")).toHaveText(/wasm is not at http.*pass its address to init/);
});

test("it works through a bundler", async ({ page, project, hosts }) => {
  project.write("bundled/index.html", `<!doctype html>${BODY}`);
  project.write("bundled/main.js", SCRIPT);
  cpSync(fixture("solver.folded"), join(project.folder, "bundled/public/solver.folded"));
  tool(project.folder, "vite", "build", "bundled");
  await expectToWork(page, await hosts.python(join(project.folder, "bundled/dist")));
});
