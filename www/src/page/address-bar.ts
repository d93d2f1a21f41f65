/** Writes the open inputs and their view into the browser's address and history. */

import type { HistoryKind } from "../../pkg/callscope";
import { readLink, writeFragment } from "../host/link";
import type { Inputs } from "../worker/messages";
import { isFramed } from "./frame";
import { isInNotebook, notebookFragment, tellNotebook } from "./notebook";
import { opened } from "./store";

/** Safari refuses more than 100 changes of the history in a short time. */
const PAUSE_AFTER_REFUSAL_MS = 1000;

/**
 * The local files of the browser's history entries. An entry can't hold files, so it holds a key
 * into this map.
 */
const localInputs = new Map<number, Inputs>();
let isHeld = false;
let refused: { timer: ReturnType<typeof setTimeout>; kind: HistoryKind } | undefined;

export function currentFragment(): string {
  return isInNotebook ? notebookFragment() : location.hash;
}

/** A frame shares the history of the page around it, whose Back must not go through our views. */
export function addEntry(entry: unknown, fragment: string): void {
  if (!isInNotebook) history[isFramed ? "replaceState" : "pushState"](entry, "", fragment);
}

export function addressedLocalInputs(): Inputs | undefined {
  return localInputs.get(history.state?.local);
}

/**
 * Keeps an address that names more than is shown, so that a failure never changes a link. The
 * user's next step gets an entry of its own, and Back leads to the held address.
 */
export function holdAddress(): void {
  clearTimeout(refused?.timer);
  [isHeld, refused] = [true, undefined];
}

/** The link to a view. While the address is held for the open inputs, that is still their link. */
export function linkTo({ addresses }: Inputs, state: string): string {
  const isOwn = isHeld && `${readLink(location.hash).addresses}` === `${addresses}`;
  return isOwn ? location.href : new URL(writeFragment({ addresses, state }), location.href).href;
}

export function releaseAddress(): void {
  isHeld = false;
}

/** `step` is the kind of the user's step that has led to the view, if one has. */
export function writeAddress(state: string | undefined, step?: HistoryKind): void {
  const { inputs, id = 0 } = opened.value ?? {};
  if (!inputs || (isHeld && !step)) return;
  if (isInNotebook) {
    // A view that came from the notebook is not sent back, or two copies of a widget might never rest.
    if (step) tellNotebook(state ?? "");
    return;
  }
  const kind = isHeld || refused?.kind === "entry" ? "entry" : (step ?? "undo");
  clearTimeout(refused?.timer);
  [isHeld, refused] = [false, undefined];
  // History entries outlive a reload, so the key includes the time when this page was loaded.
  const local = inputs.files.length > 0 ? performance.timeOrigin + id : undefined;
  if (local) localInputs.set(local, inputs);
  const fragment = writeFragment({ addresses: inputs.addresses, state });
  // A needless write can cancel a Back or Forward that the user has just started.
  if (kind === "undo" && fragment === location.hash && local === history.state?.local) return;
  try {
    if (kind === "entry") addEntry({ local }, fragment);
    else history.replaceState({ local }, "", fragment);
  } catch {
    refused = { timer: setTimeout(() => writeAddress(state), PAUSE_AFTER_REFUSAL_MS), kind };
  }
}
