/**
 * Opens inputs in a new worker, so that the previous experiment stays usable until they are read.
 */

import { batch, signal } from "@preact/signals";
import type {
  Fit,
  Operation,
  Overview,
  Patch,
  Setup,
  SetupChange,
  Study,
  Target,
} from "../../pkg/callscope";
import type { Inputs, Shown, WorkUpdate } from "../worker/messages";
import { Core } from "./core";
import { Stopped } from "./errors";
import { isInNotebook } from "./notebook";
import {
  acting,
  actionWaits,
  fail,
  failAnd,
  failure,
  forgetFailure,
  largeStep,
  lastAction,
  linkNotices,
  loading,
  type Opened,
  opened,
  rebuilds,
  screen,
  selectionMoves,
  trap,
  working,
} from "./store";

/** The first worker starts early, while the user looks for a file. */
let spare: Core | undefined = new Core();
let opening: Core | undefined;
let lastId = 0;
/** Counts the requests to add inputs, and their cancellations. */
let lastRequest = 0;
/** Resolves once all changes of the setup that were asked for are shown. */
let rebuilding: Promise<unknown> = Promise.resolve();
const undrawn = new Set<"table" | "picture">();

/** The id of the last experiment whose first view is on screen. */
export const firstViewDrawnId = signal<number | undefined>(undefined);

export interface View {
  state: string | undefined;
  fit: Fit;
}

interface OpeningOptions {
  retry?(): void;
  /**
   * If this is given, a view is not shown without a file that a host fails to send, since its
   * numbers may differ. The user is offered this instead.
   */
  openTheRest?(): void;
}

/** Resolves to how much of the inputs and the view could be opened. A failure is shown. */
export async function open(
  inputs: Inputs,
  view: View | undefined,
  { retry, openTheRest }: OpeningOptions = {},
): Promise<"all" | "a part" | undefined> {
  cancelOpening();
  const core = spare ?? new Core();
  [spare, opening] = [undefined, core];
  const name = nameOf(inputs);
  batch(() => {
    failure.value = undefined;
    loading.value = { name };
  });
  core.onProgress = (progress) => {
    if (opening === core) loading.value = { name, progress };
  };
  try {
    await core.call("open", inputs, location.href);
    // A view that can't be read is reported, and the profile is shown all the same.
    const restored = view && (await core.call("restore", view.state, view.fit).catch(fail));
    const first = restored ?? (await core.call("shown"));
    const lack = core.failedRead.value;
    if (lack && view && openTheRest) {
      core.stop();
      const message = `${lack}\nWithout it, the numbers may not be those of this link.`;
      const alternative = { label: "Open the rest", run: openTheRest };
      failure.value = { message, retry, alternative };
      return undefined;
    }
    opened.value?.core.stop();
    undrawn.add("table").add("picture");
    core.onWork = (update) => showUpdate(core, update);
    core.onTrap = (explanation) => {
      trap.value = explanation;
    };
    show({ id: ++lastId, core, inputs }, first);
    if (lack) {
      // This stays whatever the user does next, since nothing but a new opening mends it.
      const consequence = view
        ? "So this may not be the link's view: its choice of ranks, runs and columns may be lost."
        : "So the numbers are incomplete.";
      failure.value = { message: `${lack}\n${consequence}`, retry, isOfOpening: true };
    }
    return lack || (view && !restored) ? "a part" : "all";
  } catch (error) {
    core.stop();
    if (!(error instanceof Stopped)) failure.value = { message: (error as Error).message, retry };
    return undefined;
  } finally {
    if (opening === core) [opening, loading.value] = [undefined, undefined];
  }
}

/** Reads `more` in the open experiment's worker. `all` are the inputs that it has then. */
export async function add(
  { core }: Opened,
  more: Inputs,
  all: Inputs,
  retry: () => void,
): Promise<boolean> {
  cancelOpening();
  const [request, name] = [lastRequest, nameOf(more)];
  [failure.value, loading.value] = [undefined, { name }];
  core.onProgress = (progress) => {
    if (request === lastRequest && loading.value) loading.value = { name, progress };
  };
  try {
    await core.call("readMore", request, more, location.href);
    await rebuilding;
    const isWanted = request === lastRequest;
    const next = await core.call("addMore", request, isWanted);
    if (!isWanted || opened.value?.core !== core) return false;
    undrawn.add("table").add("picture");
    show({ id: ++lastId, core, inputs: all }, next);
    return true;
  } catch (error) {
    failAnd(retry)(error as Error);
    return false;
  } finally {
    if (request === lastRequest) loading.value = undefined;
  }
}

async function showWaiting(): Promise<void> {
  const action = acting;
  actionWaits.value = true;
  await action;
  if (acting === action) actionWaits.value = false;
  else await showWaiting();
}

function showUpdate(
  core: Core,
  { screen: next, progress, whole, failure: message, actionWaits: waits }: WorkUpdate,
): void {
  const current = opened.value;
  if (current?.core !== core) return;
  batch(() => {
    working.value = progress;
    if (next) screen.value = { ...next, remarks: [] };
    if (message) fail(new Error(message));
    if (waits) showWaiting();
    if (!whole) return;
    const { overview, hasGaps } = whole;
    [opened.value, screen.value] = [{ ...current, overview, hasGaps }, whole.screen];
    rebuilds.value++;
  });
}

/**
 * Shows a stored view, and resolves to whether it could. It doesn't wait for a change of the setup,
 * but takes its place.
 */
export function restore({ state, fit }: View, retry: () => unknown): Promise<boolean> {
  const current = opened.value;
  if (failure.value?.isOfHost) failure.value = undefined;
  const restored = (async () => {
    const next = await current?.core.call("restore", state, fit).catch(failAnd(retry));
    if (current && next) show(current, next);
    return next !== undefined;
  })();
  rebuilding = Promise.all([rebuilding, restored]);
  return restored;
}

/** Changes how the inputs are put together. Until that is done, the view stays as it is. */
export function changeSetup(change: SetupChange): Promise<unknown> {
  return rebuild(({ core }) => core.call("change", change));
}

/**
 * Changes some fields of the setup. A change that depends on the setup must be a function of it. The
 * setup on screen is out of date while an earlier change is under way, and the function is called
 * only after that one.
 */
export function configure(
  change: Patch<Setup> | ((overview: Overview) => Patch<Setup>),
): Promise<unknown> {
  return rebuild(({ core, overview }) => {
    const changes = typeof change === "function" ? change(overview) : change;
    return core.call("change", { type: "patch", changes });
  });
}

export function changeStudy(changes: Patch<Study>): Promise<unknown> {
  return changeSetup({ type: "study", changes });
}

export function transform(operation: Operation, target: Target): Promise<unknown> {
  return rebuild(({ core }) => core.call("transform", operation, target));
}

/** Resolves once all that the user has done so far is on screen. */
export async function caughtUp(): Promise<void> {
  await rebuilding;
  await acting;
}

/** Runs one change of the setup at a time, so that each starts from the result of the last. */
function rebuild(ask: (current: Opened) => Promise<Shown>): Promise<unknown> {
  rebuilding = rebuilding.then(async () => {
    const current = opened.value;
    forgetFailure();
    const next = current && (await ask(current).catch(failAnd(() => rebuild(ask))));
    // Drawing again puts back the tick or the choice that was refused.
    if (!next && opened.value) opened.value = { ...opened.value };
    if (!next) return;
    show(current, next);
    lastAction.value = largeStep("configure");
  });
  return rebuilding;
}

function show(
  experiment: Pick<Opened, "id" | "core" | "inputs">,
  { overview, screen: next, hasGaps }: Shown,
): void {
  document.title = `${overview.title} – Callscope`;
  batch(() => {
    opened.value = { ...experiment, overview, hasGaps };
    [screen.value, linkNotices.value, working.value] = [next, next.remarks, undefined];
    rebuilds.value++;
    selectionMoves.value++;
  });
}

export function close(): void {
  cancelOpening();
  opened.value?.core.stop();
  opened.value = undefined;
  document.title = "Callscope";
}

export function cancelOpening(): void {
  opening?.stop();
  lastRequest++;
  [opening, loading.value] = [undefined, undefined];
}

export function hasDrawn(part: "table" | "picture"): void {
  if (!undrawn.delete(part) || undrawn.size > 0) return;
  performance.mark("callscope:first-view");
  const id = opened.value?.id;
  // Work that waits for the first view starts only after the frame that shows it.
  requestAnimationFrame(() =>
    setTimeout(() => {
      firstViewDrawnId.value = id;
    }),
  );
}

function nameOf({ files, addresses }: Inputs): string {
  if (isInNotebook) return "the experiment";
  const tops = new Set([...addresses, ...files.map((file) => file.path.split("/")[0])]);
  return tops.size === 1 ? [...tops].join() : `${tops.size} files`;
}
