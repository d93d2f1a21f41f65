/** What every "Try again" does. */

import { batch } from "@preact/signals";
import { reopen } from "./navigation";
import { fail, failure, opened, retries, screen } from "./store";

/** Repeats the step that failed, if one did, and reads again whatever the view lacks. */
export async function tryAgain(): Promise<unknown> {
  const [current, repeat] = [opened.value, failure.value?.retry];
  failure.value = undefined;
  // What a failure has kept out of the profile comes in only when it is opened.
  if (current?.hasGaps) return await (repeat ?? reopen)();
  const next = await current?.core.call("readAgain").catch(fail);
  batch(() => {
    if (next) screen.value = { ...next, remarks: [] };
    retries.value++;
  });
  return await repeat?.();
}
