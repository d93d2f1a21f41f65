/** Takes the steps of one sequence, and checks after each that a link, undo and a report agree. */

import type * as Core from "../../www/pkg/callscope";
import type { HostFile, Session } from "../../www/pkg/callscope";
import { differences } from "./content";
import { csvDifferences, needsStatistics, reportDifferences } from "./numbers";
import { generate, type PlannedStep } from "./steps";
import { load, look, perform, type Shown, type Step, workUntilIdle } from "./viewer";

export interface Moment {
  state: string;
  shown: Shown;
}

export function expectNone(what: string, found: Iterable<string>): void {
  const list = [...found];
  if (list.length === 0) return;
  throw new Error([`${what} differs in ${list.length} places:`, ...list.slice(0, 8)].join("\n  "));
}

export class Sequence {
  /** The steps so far, for the message of a failure. */
  readonly log: string[] = [];
  readonly #open: () => Session;
  readonly session: Session;
  now: Moment;

  constructor(core: typeof Core, files: HostFile[]) {
    this.#open = () => load(core, files);
    this.session = this.#open();
    this.now = this.#moment();
  }

  free(): void {
    this.session.free();
  }

  takePlanned(planned: PlannedStep): void {
    const [step, before] = [generate(planned, this.now.shown), this.now];
    if (!step) return;
    // Undo may empty the session's caches. After every step, it would hide those that are stale.
    this.take(step, planned.seed % 4 === 0);
    // Where a step has left no cost, all later ones would test an empty screen.
    const { contextCount, metrics } = this.now.shown.overview;
    if (contextCount === 0 || !metrics.some(({ hasValues }) => hasValues)) {
      this.take({ restore: before.state });
    }
  }

  /** Undo and redo are tried in a new session, or else in the one that has taken all the steps. */
  take(step: Step, undoesInPlace = false): void {
    const before = this.now;
    this.log.push(JSON.stringify(step));
    const refusal = perform(this.session, step);
    const after = this.#moment();
    this.now = after;
    if (refusal)
      expectNone(`After "${refusal}", the screen`, differences(before.shown, after.shown));
    expectNone("A row from before the step", strayRows(this.session, before.shown, after.shown));

    const reopened = this.#open();
    expectRestored("A new session", reopened, after);
    if (undoesInPlace) this.log.push("undo, redo");
    const undoing = undoesInPlace ? this.session : reopened;
    expectRestored("Undo", undoing, before);
    const redone = expectRestored("Redo", undoing, after);
    // Row ids from before the undo may no longer hold.
    if (undoesInPlace) this.now = { ...after, shown: redone };

    // The page exports what it shows. The command reports from a session that has done no work yet.
    const [exporting, reporting] = [reopened.startExport("csv"), this.#open()];
    workUntilIdle(exporting);
    const csv = textOf((write) => exporting.write(write));
    expectNone("The exported table", csvDifferences(after.shown, csv));
    reporting.restore(after.state, "exact");
    reporting.prepareReport({ format: "json", stats: needsStatistics(after.shown) });
    workUntilIdle(reporting);
    const json = textOf((write) => reporting.report(write));
    expectNone("The report", reportDifferences(after.shown, json));
    for (const used of [reopened, exporting, reporting]) used.free();
  }

  #moment(): Moment {
    const shown = look(this.session);
    return { shown, state: this.session.state() };
  }
}

/** The page may still show earlier rows. Each must lead to a row of its name and kind, or to none. */
function* strayRows(session: Session, before: Shown, after: Shown): Generator<string> {
  // Other inputs may have the same loop or statement at another line.
  const [earlier, later] = [before, after].map(({ overview: { setup } }) =>
    JSON.stringify([setup.inputs, setup.mode, setup.baseline, setup.ontoFirst]),
  );
  const comparable = (name: string) => (earlier === later ? name : name.replace(/:\d+$/, ""));
  for (const { row, generation, name, kind } of before.lines) {
    const found = session.details(before.screen.view, row, generation);
    // The table leaves out the folders of files and modules.
    if (found && (found.kind !== kind || !comparable(found.name).endsWith(comparable(name)))) {
      yield `the ${kind} ${name} is now the ${found.kind} ${found.name}`;
    }
  }
}

function textOf(print: (write: (bytes: Uint8Array) => void) => void): string {
  const pieces: Uint8Array[] = [];
  print((bytes) => pieces.push(bytes));
  return Buffer.concat(pieces).toString();
}

function expectRestored(what: string, session: Session, moment: Moment): Shown {
  session.restore(moment.state, "exact");
  const shown = look(session);
  const losses = shown.screen.remarks.filter((remark) => remark.includes("no longer exists"));
  expectNone(what, [...losses, ...differences(moment.shown, shown)]);
  return shown;
}
