/** Opens inputs in a worker of their own, so that what is open stays so until they are read. */

import { batch } from "@preact/signals";
import { Core } from "../worker/core";
import type { Inputs } from "../worker/worker";
import { fail, failure, loading, opened, screen } from "./store";

/** Started ahead of need, while the user looks for a file. */
let spare: Core | undefined = new Core();
let opening: Core | undefined;
let lastId = 0;
const undrawn = new Set<"table" | "flame">();

export async function open(inputs: Inputs): Promise<void> {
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
    const overview = await core.call("open", inputs);
    const first = await core.call("screen");
    opened.value?.core.stop();
    undrawn.add("table").add("flame");
    document.title = `${overview.title} – Callscope`;
    batch(() => {
      opened.value = { id: ++lastId, core, inputs, overview };
      screen.value = first;
    });
  } catch (error) {
    core.stop();
    fail(error as Error);
  }
  if (opening === core) [opening, loading.value] = [undefined, undefined];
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
