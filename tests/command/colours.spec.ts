// The core colours an exported flame graph, and the shell the one on the page. They must agree.

import { expect, test } from "@playwright/test";
import * as core from "../../www/pkg/callscope.js";
import { boxesOf } from "../../www/src/panes/flame/boxes";
import { colourOf, hex, shadeOf } from "../../www/src/ui/colours";
import { built } from "../sequences/running";
import { filesAt, load, look, workUntilIdle } from "../sequences/viewer";
import { corpus, fixture } from "../support/command";

/** The SVG has the boxes of a graph that is this many pixels wide. */
const WIDTH = 2400;

/** Returns the boxes that were compared. */
function expectSameColours(paths: string[], patch: (screen: core.Screen) => object) {
  core.initSync({ module: built("callscope_bg.wasm") });
  const files = paths.flatMap((path) => filesAt(path));
  const session = load(core, files);
  session.apply({ type: "patchFlame", patch: patch(look(session).screen) });
  look(session);
  const boxes = boxesOf(session.picture({ width: WIDTH, firstLevel: 0, levelCount: 1000 }));
  const onPage = boxes.map(({ caption, shade }) =>
    hex(shade === undefined ? colourOf(caption, false) : shadeOf(shade, false)),
  );
  const [job, pieces] = [session.startExport("svg"), [] as Uint8Array[]];
  workUntilIdle(job);
  job.write((bytes) => pieces.push(bytes));
  const fills = String(Buffer.concat(pieces)).matchAll(/<\/title><rect [^>]*fill="(#\w+)"/g);
  expect([...fills].map(([, fill]) => fill)).toEqual(onPage);
  return boxes;
}

for (const colouring of ["name", "module"]) {
  test(`the SVG has the page's colours by ${colouring}`, () => {
    const paths = [corpus("hpctoolkit/v4-openmp-inline")];
    const boxes = expectSameColours(paths, () => ({ colouring, lexical: true }));
    expect(boxes.map(({ caption }) => caption.kind)).toEqual(
      expect.arrayContaining(["root", "entry", "function", "inlined", "loop", "line"]),
    );
  });
}

test("the SVG has the page's colours for a difference between runs", () => {
  const paths = ["fair", "unfair"].map((run) => corpus(`hpctoolkit/xml22-stencil-${run}`));
  const boxes = expectSameColours(paths, ({ metric }) => ({
    colourBy: { metric, side: "inclusive", measure: "difference" },
  }));
  expect(boxes.map(({ shade = 0 }) => Math.sign(shade))).toEqual(expect.arrayContaining([-1, 1]));
});

test("the SVG has the page's colours for a statistic", () => {
  const boxes = expectSameColours([fixture("synthetic-v4")], ({ metric }) => ({
    colourBy: { metric, side: "inclusive", measure: { of: "imbalance" } },
  }));
  expect(boxes.some(({ shade = 0 }) => shade > 0)).toBe(true);
});
