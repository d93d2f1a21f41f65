// The page in Firefox or WebKit, as a user sees it.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findOnPath } from "../../scripts/run.mjs";
import { needs } from "../support/command";
import { test as base } from "../support/hosts";
import { expect } from "../support/page";
import type { Driver } from "./driver";
import { firefox } from "./firefox";
import { webkit } from "./webkit";

const ENGINES = { firefox, webkit };

function tabOf({ send, download }: Driver) {
  /** Returns the reference to an element once there is one. A selector with a slash is an XPath. */
  const find = async (selector) => {
    const using = selector.startsWith("/") ? "xpath" : "css selector";
    let element: object;
    await expect(async () => {
      element = await send("FindElement", { using, value: selector });
    }, selector).toPass({ timeout: 20_000 });
    return element;
  };
  const idOf = async (selector) => Object.values(await find(selector))[0];
  const tab = {
    download,
    async goto(url) {
      // An address that differs only in its fragment would not load the page again.
      await send("Navigate", { url: "about:blank" });
      await send("Navigate", { url });
    },
    address: () => send("GetCurrentURL"),
    evaluate: (run, ...args) =>
      send("ExecuteScript", { script: `return (${run})(...arguments)`, args }),
    /** The visible text of each element that matches, with single spaces. */
    texts: (selector) =>
      tab.evaluate(
        (selector) =>
          [...document.querySelectorAll(selector)].map((element) =>
            // biome-ignore lint/performance/useDomNodeTextContent: only it separates the cells of a row
            (element.innerText ?? element.textContent).replace(/\s+/g, " ").trim(),
          ),
        selector,
      ),
    /** Starts an assertion on those texts, joined by line breaks, which waits until it holds. */
    expectText: (selector) =>
      expect.poll(async () => (await tab.texts(selector)).join("\n"), { message: selector }),
    click: async (selector) => send("ElementClick", { id: await idOf(selector) }),
    /** Clicks at a share of an element's width, `down` pixels below its top. */
    async clickAt(selector, share, down) {
      await find(selector);
      // A canvas is there before it is drawn, and a click on an empty one does nothing.
      const views = () => performance.getEntriesByName("callscope:first-view").length;
      await expect.poll(() => tab.evaluate(views)).toBeGreaterThan(0);
      const { left, top, width } = await tab.evaluate(
        (selector) => document.querySelector(selector).getBoundingClientRect().toJSON(),
        selector,
      );
      const actions = [
        { type: "pointerMove", x: Math.round(left + share * width), y: Math.round(top + down) },
        { type: "pointerDown", button: 0 },
        { type: "pointerUp", button: 0 },
      ];
      await send("PerformActions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
    clickOn: (text) => tab.click(`//button[normalize-space()="${text}"]`),
    type: async (selector, text) => send("ElementSendKeys", { id: await idOf(selector), text }),
    press(...keys) {
      const actions = keys.flatMap((value) =>
        ["keyDown", "keyUp"].map((type) => ({ type, value })),
      );
      return send("PerformActions", { actions: [{ type: "key", id: "keyboard", actions }] });
    },
    /**
     * WebDriver can't drag from the desktop. So the files are picked in an input of the test's own,
     * which makes them the browser's real files on disk, and the drop event is made here.
     */
    async drop(...paths) {
      await tab.evaluate(() => {
        const input = document.createElement("input");
        document.body.append(Object.assign(input, { id: "desktop", type: "file", multiple: true }));
      });
      await tab.type("#desktop", paths.join("\n"));
      await tab.evaluate(() => {
        const [input, dataTransfer] = [document.getElementById("desktop"), new DataTransfer()];
        for (const file of input.files) dataTransfer.items.add(file);
        input.remove();
        const options = { dataTransfer, bubbles: true, cancelable: true };
        for (const type of ["dragover", "drop"])
          document.querySelector("header").dispatchEvent(new DragEvent(type, options));
      });
    },
  };
  return tab;
}

export const test = base.extend({
  engine: ["firefox", { option: true, scope: "worker" }],
  driver: [
    async ({ engine }, use) => {
      const { programs, start } = ENGINES[engine];
      // A skip in a worker's fixture would let all later tests pass unrun, so `tab` does the skipping.
      if (!programs.every((program) => findOnPath(program))) return await use(undefined);
      const folder = mkdtempSync(join(tmpdir(), `callscope-${engine}-`));
      const stops = [() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })];
      try {
        const driver = await start(folder, (stop) => stops.unshift(stop));
        await driver.send("SetWindowRect", { width: 1440, height: 1000 });
        await use(driver);
      } finally {
        // A browser that has crashed can't be closed, but its driver and display must still end.
        for (const stop of stops) await Promise.allSettled([stop()]);
      }
    },
    { scope: "worker" },
  ],
  tab: async ({ engine, driver }, use) => {
    for (const program of ENGINES[engine].programs) needs(findOnPath(program), program);
    await use(tabOf(driver));
  },
});
