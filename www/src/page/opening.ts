/** Opens inputs in a worker of their own, so that what is open stays so until they are read. */

import { batch } from "@preact/signals";
import type { Screen } from "../../pkg/callscope";
import { Core } from "../worker/core";
import type { Inputs } from "../worker/worker";
import {
  fail,
  failure,
  linkNotices,
  loading,
  opened,
  rebuilds,
  screen,
  selectionMoves,
} from "./store";

/** Started ahead of need, while the user looks for a file. */
let spare: Core | undefined = new Core();
let opening: Core | undefined;
let lastId = 0;
const undrawn = new Set<"table" | "flame">();

export interface View {
  state: string | undefined;
  /** For a view of local files, which may now be others. */
  onlyIfSameTitle: boolean;
}

/** Resolves to whether it worked. */
export async function open(
  inputs: Inputs,
  view: View | undefined,
  retry?: () => void,
): Promise<boolean> {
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
    const overview = await core.call("open", inputs, location.href);
    const first = await screenOf(core, view);
    opened.value?.core.stop();
    undrawn.add("table").add("flame");
    document.title = `${overview.title} – Callscope`;
    batch(() => {
      opened.value = { id: ++lastId, core, inputs, overview };
      show(first);
    });
    return true;
  } catch (error) {
    core.stop();
    fail(error as Error, retry);
    return false;
  } finally {
    if (opening === core) [opening, loading.value] = [undefined, undefined];
  }
}

export async function restore(view: View): Promise<void> {
  const next = opened.value && (await screenOf(opened.value.core, view).catch(fail));
  if (next) show(next);
}

/** A view that can't be read is reported, and the profile is shown all the same. */
async function screenOf(core: Core, view: View | undefined): Promise<Screen> {
  if (view) await core.call("restore", view.state, view.onlyIfSameTitle).catch(fail);
  return await core.call("screen");
}

function show(next: Screen): void {
  batch(() => {
    [screen.value, linkNotices.value] = [next, next.remarks];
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
  [opening, loading.value] = [undefined, undefined];
}

export function hasDrawn(part: "table" | "flame"): void {
  if (undrawn.delete(part) && undrawn.size === 0) performance.mark("callscope:first-view");
}

function nameOf({ files, addresses }: Inputs): string {
  const tops = new Set([...addresses, ...files.map((file) => file.path.split("/")[0])]);
  return tops.size === 1 ? [...tops].join() : `${tops.size} files`;
}
