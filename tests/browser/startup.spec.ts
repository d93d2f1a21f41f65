// Where the page can't run, it says what to do.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../scripts/run.mjs";
import { callscope, fixture } from "../support/command";
import { expect, scratch, test, viewerOf } from "../support/page";

const TOO_OLD = /too old.*Update it.*Chrome or Edge 120, Firefox 115, Safari 17/;
const NO_WASM = /needs WebAssembly with SIMD.*Allow it for this page/;

/** Scripts that each take a feature away, with the message that is then due. */
const LACKS = [
  ["delete URL.canParse", TOO_OLD],
  ["delete Array.prototype.toReversed", TOO_OLD],
  ["delete window.DecompressionStream", TOO_OLD],
  ["delete window.WebAssembly", NO_WASM],
  ["WebAssembly.validate = () => false", NO_WASM],
];

test("a browser that lacks a feature gets advice, on a site and in offline copies", async ({
  page,
  viewer,
  browser,
  site,
}) => {
  await viewer.open(fixture("solver.folded"));
  const addresses = [site];
  // The second copy is saved from the first.
  for (const path of [scratch("first.html"), scratch("second.html")]) {
    await (await viewer.download(viewer.button("Save as one HTML file"))).saveAs(path);
    addresses.push(pathToFileURL(path).href);
    await page.goto(addresses.at(-1));
    await expect(viewer.row("solve")).toContainText("85");
  }
  for (const [lack, message] of LACKS) {
    const old = await browser.newPage();
    await old.addInitScript(lack);
    for (const address of addresses) {
      await old.goto(address);
      await expect(viewerOf(old).alert, `${lack} at ${address}`).toHaveText(message);
      await expect(old.getByRole("button")).toHaveCount(0);
    }
    await old.close();
  }
});

test("a browser that can't parse the page's module gets the advice too", async ({ page, site }) => {
  await page.addInitScript("delete URL.canParse");
  await page.route("**/assets/*.js", (route) =>
    route.fulfill({ contentType: "text/javascript", body: "syntax of the future" }),
  );
  await page.goto(site);
  await expect(viewerOf(page).alert).toHaveText(TOO_OLD);
});

test("the built page and a published one say what to do when opened from disk", async ({
  page,
  visitor: viewer,
}) => {
  expect(callscope("publish", fixture("solver.xml"), "--out", scratch("site")).status).toBe(0);
  for (const path of [join(ROOT, "dist/index.html"), scratch("site/index.html")]) {
    await page.goto(pathToFileURL(path).href);
    await expect(viewer.alert).toHaveText(
      /needs a web server.*callscope open.*http\.server.*Save as one HTML file/,
    );
  }
});
