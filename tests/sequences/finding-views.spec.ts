// On every case of the corpus, each number of a finding is on the screen that the finding opens.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import * as core from "../../www/pkg/callscope.js";
import { corpus } from "../support/command";
import { built } from "./running";
import { filesAt, load, look, workUntilIdle } from "./viewer";

/** These count samples, or add up the whole file. No row has that. */
const OF_THE_FILE = ["few-samples", "totals"];
/** A decimal or a count stands alone. The digits of a name, a line or a rank's number don't count. */
const NUMBER = /(?<=^|\s)(\d+\.\d+|\d+(?= (?:[nµm]?s|[kMGT]|ranks|threads|of)\b))/g;

function findingsOf(path) {
  const session = load(core, filesAt(path));
  look(session);
  session.findings({ isThorough: true });
  workUntilIdle(session);
  const { list, summary } = session.findings({ isThorough: true });
  return { session, summary, list, states: list.map((_, at) => session.findingState(at)) };
}

function cellOf({ metric, side, measure }, line, { columns }) {
  const wanted = ["max", "imbalance"].includes(measure) ? { of: measure } : measure;
  const isIt = ({ key }) =>
    `${key.metric} ${key.side}` === `${metric} ${side}` &&
    JSON.stringify(key.measure ?? "sum") === JSON.stringify(wanted);
  return line.cells[columns.findIndex(isIt)];
}

for (const folder of ["hpctoolkit", "more", "other", "recordings/mpi"]) {
  test(`the findings of ${folder} show their numbers`, () => {
    core.initSync({ module: built("callscope_bg.wasm") });
    const cases = readdirSync(corpus(folder), { withFileTypes: true });
    let checked = 0;
    for (const { name } of cases.filter((own) => own.isDirectory())) {
      const { session, summary, list, states } = findingsOf(join(corpus(folder), name));
      for (const [position, { kind, message, numbers, evidence, advice }] of list.entries()) {
        const place = `${name}: ${message}`;
        expect([message, ...evidence].join(" "), place).not.toMatch(/NaN| {2}| [,.](\s|$)|\(\)\./);
        expect(advice, place).toMatch(/\.$/);
        session.restore(states[position], "exact");
        const { screen, lines, firstLine, plot, summary: pane } = look(session);
        const [total] = session.lines(0, 1);
        const selected = lines[screen.selectedLine - firstLine];
        for (const number of numbers) {
          const cell = cellOf(number, number.of_total ? total : selected, screen);
          expect(Number.parseFloat(cell?.exact) / number.value, place).toBeCloseTo(1, 6);
        }
        const cells = [selected, total].flatMap((line) => line.cells);
        const texts = cells.flatMap(({ text, percent }) => [text, percent]);
        const shown = [...texts, plot?.population, ...summary.facts, pane?.map?.slow].join(" ");
        for (const [text] of OF_THE_FILE.includes(kind) ? [] : message.matchAll(NUMBER)) {
          expect(shown.match(/\d+(\.\d+)?/g), place).toContain(text);
          checked++;
        }
      }
      session.free();
    }
    expect(checked).toBeGreaterThan(20);
  });
}
