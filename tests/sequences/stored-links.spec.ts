// Links to several inputs, which the release with version 1 of the view state has written.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import * as core from "../../www/pkg/callscope.js";
import { fixture } from "../support/command";
import { built } from "./running";
import { load, look } from "./viewer";

const LINKS = JSON.parse(readFileSync(fixture("links-of-runs-1.json"), "utf8"));

function hostFile([path, text]) {
  const bytes = Buffer.from(text);
  const read = (start, length) => bytes.subarray(start, start + length);
  return { path, chosen: false, size: bytes.length, request: () => true, read };
}

for (const { name, files, state, columns, rows } of LINKS) {
  test(`a link of version 1 shows what it did: ${name}`, () => {
    core.initSync({ module: built("callscope_bg.wasm") });
    let stored = state;
    // The second time, it is the link as the page writes it back.
    for (const version of ["1", "2"]) {
      expect(stored.split(".")[0]).toBe(version);
      const session = load(core, Object.entries(files).map(hostFile));
      session.restore(stored, "exact");
      const { screen, lines } = look(session);
      expect(screen.remarks).toEqual([]);
      expect(screen.columns.map(({ key }) => key.metric)).toEqual(columns);
      const texts = lines.map(({ name, cells }) => [name, ...cells.map(({ exact }) => exact)]);
      expect(texts.map((own) => own.join(" | "))).toEqual(rows);
      stored = session.state();
    }
  });
}
