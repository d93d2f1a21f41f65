/**
 * Keeps the address and the view in step, both ways.
 *
 * Back and forward go through the larger steps, such as a zoom. Undo and redo go through all.
 */

import { computed, signal } from "@preact/signals";
import type { LocalFile } from "../host/blob-file";
import { readLink } from "../host/link";
import type { Inputs } from "../worker/messages";
import {
  addEntry,
  addressedLocalInputs,
  currentFragment,
  holdAddress,
  releaseAddress,
  writeAddress,
} from "./address-bar";
import { isInNotebook, listenToNotebook } from "./notebook";
import { isCopyWithData, readOfflineCopy } from "./offline-copy";
import { add, cancelOpening, caughtUp, close, open, restore, type View } from "./opening";
import { addressOf, loadExperiments } from "./site-list";
import {
  dialog,
  fail,
  failure,
  largeStep,
  lastAction,
  loading,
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

/** The address's view of local files, which is kept until the user opens those files again. */
export const awaitedView = signal<string | undefined>(undefined);

const undo = signal({ states: [] as string[], position: -1 });
export const canUndo = computed(() => undo.value.position > 0);
export const canRedo = computed(() => undo.value.position < undo.value.states.length - 1);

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
  addEventListener("popstate", () => follow());
  lastAction.subscribe((action) => {
    if (!action) return;
    recoveries = 0;
    unrecorded.push(action);
    clearTimeout(timer);
    // Even a timer of 0 ms lets the table ask the core first, and its answer is the more urgent.
    timer = setTimeout(updateAddress, action.isRepeated ? BURST_MS : 0);
  });
  trap.subscribe((explanation) => explanation && recover(explanation));
  if (isInNotebook) listenToNotebook(() => follow());
  else follow("first visit");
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

export function goHome(): void {
  addEntry(null, "#");
  follow();
}

/** Reads the inputs of the address anew, though they are open. */
export async function reopen(): Promise<void> {
  await updateAddress();
  await follow("reopen");
}

/** Opens inputs that the user has picked. `follow` opens those that the address names. */
export async function openAnew(inputs: Inputs, state?: string): Promise<void> {
  if (isInNotebook) return say("In a notebook, open another profile with callscope.open().");
  if (dialog.value === "inputs" && opened.value) return await addTo(opened.value, inputs);
  const view: View = {
    state: state ?? awaitedView.value,
    fit: state === undefined ? "if-same-title" : "exact",
  };
  const retry = inputs.addresses.length > 0 ? () => openAnew(inputs, state) : undefined;
  const outcome = await open(inputs, view.state === undefined ? undefined : view, { retry });
  if (outcome !== "a part" || !retry) return outcome && (await begin(largeStep("open")));
  // The view of a part must not become that of the whole, once the rest can be read.
  writeAddress(state, "entry");
  holdAddress();
  await begin();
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
    ...inputs,
    files: [...inputs.files, ...more.files],
    addresses: [...inputs.addresses, ...more.addresses],
  };
  const retry = () => addTo(current, { files, addresses });
  if (await add(current, more, all, retry)) await begin(largeStep("open"));
}

async function follow(occasion?: "first visit" | "reopen" | "open the rest"): Promise<void> {
  const hash = currentFragment();
  const { addresses, state } = readLink(hash);
  const local = addressedLocalInputs();
  const inputs = local ?? (addresses.length > 0 ? { files: [], addresses } : undefined);
  const current = occasion ? undefined : opened.value?.inputs;
  const view: View = { state, fit: "exact" };
  const visit = ++visits;
  unrecorded = [];
  awaitedView.value = undefined;
  holdAddress();
  // An address with a view alone, pasted over open local files, is meant for them.
  const isForCurrent = inputs
    ? inputs === current ||
      (!local && !current?.files.length && `${addresses}` === `${current?.addresses}`)
    : state !== undefined && current?.addresses.length === 0 && !history.state;
  if (isForCurrent) {
    cancelOpening();
    failure.value = undefined;
    if (!(await restore(view, follow)) || visit !== visits) return;
    releaseAddress();
    await record([]);
  } else if (inputs) {
    // The user may have gone on with the open profile meanwhile, and so left the address.
    const entry = history.state;
    const retry = () => {
      if (currentFragment() !== hash) addEntry(entry, hash);
      follow("reopen");
    };
    const outcome = await open(inputs, state === undefined ? undefined : view, {
      retry: inputs.addresses.length > 0 ? retry : undefined,
      openTheRest: occasion === "open the rest" ? undefined : () => follow("open the rest"),
    });
    if (outcome === "all") releaseAddress();
    await (outcome ? begin() : loadExperiments());
  } else if (isCopyWithData()) {
    const copy = await readOfflineCopy().catch(fail);
    const outcome = copy && (await open(copy.inputs, { ...view, state: state ?? copy.state }));
    if (outcome === "all") releaseAddress();
    if (outcome) await begin();
  } else {
    close();
    awaitedView.value = state;
    const opensSingle = occasion === "first visit" && state === undefined;
    const [only, other] = await loadExperiments(opensSingle, () => follow(occasion));
    const hasGoneOn = visit !== visits || opened.value || loading.value;
    if (only && !other && opensSingle && !hasGoneOn) location.replace(addressOf(only.folder));
  }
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
    if (state === states[position]) return writeAddress(state);
    const earlier = states
      .slice(0, steps.length > 0 && fresh.length === 0 ? position : position + 1)
      .slice(-MOST_UNDOS);
    undo.value = { states: [...earlier, state], position: earlier.length };
    lastStep = steps.at(-1);
    const isEntry = fresh.some((step) => step.history === "entry");
    writeAddress(state, isEntry ? "entry" : lastStep && "undo");
  });
  return recording;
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
  const moved = { states, position: position + by };
  [undo.value, lastStep] = [moved, undefined];
  if (await restore({ state, fit: "exact" }, () => undoOrRedo(by))) writeAddress(state, "undo");
  else if (undo.value === moved) undo.value = { states, position };
}
