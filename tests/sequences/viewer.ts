/** Drives a `Session` as the page does, without a browser. */

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type * as Core from "../../www/pkg/callscope";
import type {
  Action,
  HostFile,
  Operation,
  Session,
  Setup,
  SetupChange,
  Target,
} from "../../www/pkg/callscope";

/** One thing that a user does. Restoring no state goes back to the first view. */
export type Step =
  | { apply: Action }
  | { configure: Partial<Setup> }
  | { change: SetupChange }
  | { transform: [Operation, Target] }
  | { restore: string | undefined }
  | { showFinding: number };

export type Shown = ReturnType<typeof look>;

const LINES_ON_SCREEN = 50;
const FLAME = { width: 800, firstLevel: 0, levelCount: 40 };
const TRACE = { width: 64, height: 16, isPointing: false };
/** Far more than these profiles need. Without a bound, endless work would hang the test. */
const MOST_WORK_STEPS = 100_000;

/** The files at an absolute path, under the names that the command gives them. */
export function filesAt(path: string, argument = path): HostFile[] {
  if (statSync(path).isDirectory()) {
    const names = readdirSync(path).sort();
    return names.flatMap((name) => filesAt(join(path, name), argument));
  }
  const bytes = readFileSync(path);
  const read = (start: number, length: number) => bytes.subarray(start, start + length);
  return [
    { path, chosen: path === argument, argument, size: bytes.length, request: () => true, read },
  ];
}

export function load(core: typeof Core, files: HostFile[]): Session {
  const loader = new core.Loader(files);
  let session = loader.step();
  while (!session) session = loader.step();
  loader.free();
  return session;
}

/** Says whether there was anything to do. */
export function workUntilIdle(job: Pick<Session, "work">): boolean {
  for (let count = 0; count < MOST_WORK_STEPS; count++) {
    if (job.work() === "idle") return count > 0;
  }
  throw new Error("The work does not end.");
}

/** All that is on screen, once nothing is pending. Asking for it is what starts the work. */
export function look(session: Session) {
  while (session.isRebuilding()) session.work();
  for (let round = 0; round < 20; round++) {
    const screen = session.screen();
    const firstLine = Math.max((screen.selectedLine ?? 0) - LINES_ON_SCREEN / 2, 0);
    const shown = {
      overview: session.overview(),
      screen,
      firstLine,
      lines: session.lines(firstLine, LINES_ON_SCREEN),
      picture: session.picture(FLAME),
      listing: screen.code.shown ? session.listing() : undefined,
      plot: screen.sourcesPane ? session.plot() : undefined,
      curve: session.curve(),
      matchList: screen.isPattern ? session.matchList() : undefined,
      callGraph: screen.pane === "graph" ? session.callGraph() : undefined,
      information: screen.pane === "information" ? session.information() : undefined,
      summary: screen.pane === "summary" ? { ...session.summary(), generation: 0 } : undefined,
      trace: screen.pane === "trace" ? session.trace(TRACE) : undefined,
      formulas: session.formulaList().formulas,
    };
    if (!workUntilIdle(session)) return shown;
  }
  throw new Error("The screen does not come to rest.");
}

/** Returns the core's reason if it refuses the step, which the page would show in an alert. */
export function perform(session: Session, step: Step): string | undefined {
  if ("apply" in step) session.apply(step.apply);
  else if ("restore" in step) session.restore(step.restore, "exact");
  else if ("showFinding" in step) showFinding(session, step.showFinding);
  else {
    try {
      if ("transform" in step) session.transform(...step.transform);
      else if ("change" in step) session.change(step.change);
      else configure(session, step.configure);
      while (session.isRebuilding()) session.work();
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError || !isRefusal(error)) throw error;
      return error.message;
    }
  }
  return undefined;
}

/** The core speaks to the user in sentences. A step that it can't parse is a fault of this test. */
function isRefusal(error: unknown): error is Error {
  return error instanceof Error && error.message.endsWith(".");
}

function configure(session: Session, change: Partial<Setup>): void {
  const { setup } = session.overview();
  session.configure({
    ...setup,
    mode: setup.inputs.length > 1 ? setup.mode : undefined,
    ...change,
  });
}

/** `position` wraps around, since the list is known only after it has been asked for. */
function showFinding(session: Session, position: number): void {
  session.findings({});
  workUntilIdle(session);
  const count = session.findings({})?.list.length;
  if (count) session.restore(session.findingState(position % count), "exact");
}
