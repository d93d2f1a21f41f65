/**
 * Keeps the address and the view in step, both ways.
 *
 * Back and forward go through the larger steps, such as a zoom. Undo and redo go through all.
 */

import { computed, signal } from "@preact/signals";
import type { LocalFile } from "../host/blob-file";
import { readLink, writeFragment } from "../host/link";
import { encodePath, MANIFEST_NAME, readSite, SITE_MARKER, type SiteEntry } from "../host/manifest";
import type { Inputs } from "../worker/messages";
import { offlineCopy } from "./assets";
import { readOfflineCopy } from "./offline-copy";
import { add, cancelOpening, caughtUp, close, open, restore, type View } from "./opening";
import {
  dialog,
  fail,
  failure,
  largeStep,
  lastAction,
  type Opened,
  opened,
  type Step,
  say,
  trap,
} from "./store";

/**
 * Repeated actions come in bursts. A burst is one step, and browsers limit how often the address
 * changes.
 */
const BURST_MS = 120;
const MOST_UNDOS = 200;

const isPublished = document.querySelector(`meta[name=${SITE_MARKER}]`) !== null;

export const experiments = signal<SiteEntry[] | "pending">(isPublished ? "pending" : []);
/** The address's view of local files, which is kept until the user opens those files again. */
export const awaitedView = signal<string | undefined>(undefined);

const undo = signal({ states: [] as string[], position: -1 });
export const canUndo = computed(() => undo.value.position > 0);
export const canRedo = computed(() => undo.value.position < undo.value.states.length - 1);

/**
 * The local files of the browser's history entries. An entry can't hold files, so it holds a key
 * into this map.
 */
const localInputs = new Map<number, Inputs>();
/** Counts the moves through the history. A view must not be written into an entry reached since. */
let visits = 0;
/** How often the core was started again since the user last did something. */
let recoveries = 0;
let lastStep: Step | undefined;
let unrecorded: Step[] = [];
let recording: Promise<void> = Promise.resolve();
let undoing: Promise<void> = Promise.resolve();
let timer: ReturnType<typeof setTimeout> | undefined;

export function followAddress(): void {
  addEventListener("popstate", () => follow(false));
  lastAction.subscribe((action) => {
    if (!action) return;
    recoveries = 0;
    unrecorded.push(action);
    clearTimeout(timer);
    // Even a timer of 0 ms lets the table ask the core first, and its answer is the more urgent.
    timer = setTimeout(updateAddress, action.isRepeated ? BURST_MS : 0);
  });
  trap.subscribe((explanation) => explanation && recover(explanation));
  follow(true);
}

/**
 * Opens the same inputs in a new worker, with the last view. That view may be what stops the core,
 * so the next time it is the one before, then the first view, and then the start page.
 */
async function recover(explanation: Error): Promise<void> {
  const [inputs, { states, position }] = [opened.value?.inputs, undo.value];
  const views = [states[position], states[position - 1], undefined];
  while (inputs && recoveries < views.length) {
    const state = views[recoveries++];
    if (!(await open(inputs, state === undefined ? undefined : { state, fit: "exact" }))) {
      if (opened.value?.inputs === inputs && failure.value) continue;
      return;
    }
    failure.value = {
      message: `${explanation.message} It was started again, without the last step.`,
    };
    return await record([]);
  }
  close();
  fail(explanation);
}

export function addressOf(folder: string): string {
  return writeFragment({ addresses: [`${encodePath(folder)}/`], state: undefined });
}

export function goHome(): void {
  history.pushState(null, "", "#");
  follow(false);
}

/** Opens inputs that the user has picked. `follow` opens those that the address names. */
export async function openAnew(inputs: Inputs, state?: string): Promise<void> {
  if (dialog.value === "inputs" && opened.value) return await addTo(opened.value, inputs);
  const view: View = {
    state: state ?? awaitedView.value,
    fit: state === undefined ? "if-same-title" : "exact",
  };
  const retry = inputs.addresses.length > 0 ? () => openAnew(inputs, state) : undefined;
  if (await open(inputs, view.state === undefined ? undefined : view, retry))
    await begin(largeStep("open"));
}

async function addTo(current: Opened, { files, addresses }: Inputs): Promise<void> {
  const { inputs, id } = current;
  // Two folders that are called alike must not become one.
  const argumentOf = ({ argument, path }: LocalFile) => argument ?? path.split("/")[0];
  const taken = new Set(inputs.files.map(argumentOf));
  const moved = (file: LocalFile) => ({
    ...file,
    path: `added ${id}/${file.path}`,
    argument: `added ${id}/${argumentOf(file)}`,
  });
  const more = {
    files: files.some((file) => taken.has(argumentOf(file))) ? files.map(moved) : files,
    addresses: addresses.filter((address) => !inputs.addresses.includes(address)),
  };
  if (more.files.length + more.addresses.length === 0) return say("That address is open already.");
  const all = {
    files: [...inputs.files, ...more.files],
    addresses: [...inputs.addresses, ...more.addresses],
  };
  if (await add(current, more, all)) await begin(largeStep("open"));
}

async function follow(isFirstVisit: boolean): Promise<void> {
  const { addresses, state } = readLink(location.hash);
  const local = localInputs.get(history.state?.local);
  const inputs = local ?? (addresses.length > 0 ? { files: [], addresses } : undefined);
  const current = opened.value?.inputs;
  const view: View = { state, fit: "exact" };
  const visit = ++visits;
  unrecorded = [];
  awaitedView.value = undefined;
  // An address with a view alone, pasted over open local files, is meant for them.
  const isForCurrent = inputs
    ? inputs === current ||
      (!local && !current?.files.length && `${addresses}` === `${current?.addresses}`)
    : state !== undefined && current?.addresses.length === 0 && !history.state;
  if (isForCurrent) {
    cancelOpening();
    failure.value = undefined;
    await restore(view);
    if (visit === visits) await record([]);
  } else if (inputs) {
    const retry = local ? undefined : () => follow(false);
    if (await open(inputs, state === undefined ? undefined : view, retry)) await begin();
    else await loadExperiments();
  } else if (offlineCopy) {
    const copy = await readOfflineCopy().catch(fail);
    if (copy && (await open(copy.inputs, { ...view, state: state ?? copy.state }))) await begin();
  } else {
    close();
    awaitedView.value = state;
    const [only, other] = await loadExperiments(isFirstVisit && state === undefined);
    if (only && !other && isFirstVisit && state === undefined)
      location.replace(addressOf(only.folder));
  }
}

/**
 * Reads a published site's list of experiments. With `skipsSingle`, a list of one is not shown,
 * since that experiment is about to open.
 */
async function loadExperiments(skipsSingle = false): Promise<SiteEntry[]> {
  if (!isPublished) return [];
  const read = async () => {
    const response = await fetch(MANIFEST_NAME, { cache: "no-cache" });
    if (!response.ok)
      throw new Error(`This site's ${MANIFEST_NAME} can't be read (${response.status}).`);
    return readSite(await response.text());
  };
  const list = (await read().catch(fail)) ?? [];
  if (!skipsSingle || list.length !== 1) experiments.value = list;
  return list;
}

function begin(...steps: Step[]): Promise<void> {
  recoveries = 0;
  undo.value = { states: [], position: -1 };
  [awaitedView.value, unrecorded, lastStep] = [undefined, [], undefined];
  return record(steps);
}

/** Resolves once the address holds the view as it is now. */
export function updateAddress(): Promise<void> {
  return unrecorded.length > 0 ? record(unrecorded.splice(0)) : recording;
}

function record(steps: Step[]): Promise<void> {
  const visit = visits;
  recording = recording.then(async () => {
    const state = await opened.value?.core.call("state").catch(fail);
    if (state === undefined || visit !== visits) return;
    const continues = (step: Step) => step.isRepeated && step.type === lastStep?.type;
    const fresh = steps.filter((step) => !continues(step));
    const { states, position } = undo.value;
    if (state === states[position]) return writeAddress(state, false);
    const earlier = states
      .slice(0, steps.length > 0 && fresh.length === 0 ? position : position + 1)
      .slice(-MOST_UNDOS);
    undo.value = { states: [...earlier, state], position: earlier.length };
    lastStep = steps.at(-1);
    writeAddress(
      state,
      fresh.some((step) => step.history === "entry"),
    );
  });
  return recording;
}

function writeAddress(state: string, isNewEntry: boolean): void {
  const inputs = opened.value?.inputs;
  if (!inputs) return;
  // History entries outlive a reload, so the key includes the time when this page was loaded.
  const local =
    inputs.files.length > 0 ? performance.timeOrigin + (opened.value?.id ?? 0) : undefined;
  if (local) localInputs.set(local, inputs);
  const fragment = writeFragment({ addresses: inputs.addresses, state });
  // A needless write can cancel a Back or Forward that the user has just started.
  if (!isNewEntry && fragment === location.hash && local === history.state?.local) return;
  history[isNewEntry ? "pushState" : "replaceState"]({ local }, "", fragment);
}

/** Undoes or redoes one step. A step that is still under way counts, so it is waited for. */
export function undoOrRedo(by: -1 | 1): Promise<void> {
  undoing = undoing.then(() => moveInHistory(by)).catch(fail);
  return undoing;
}

async function moveInHistory(by: -1 | 1): Promise<void> {
  await caughtUp();
  await updateAddress();
  const { states, position } = undo.value;
  const state = states[position + by];
  if (state === undefined) return;
  [undo.value, lastStep] = [{ states, position: position + by }, undefined];
  await restore({ state, fit: "exact" });
  writeAddress(state, false);
}
