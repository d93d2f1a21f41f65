/** Saves what is shown as an offline copy, and nothing besides. */

import { signal } from "@preact/signals";
import type { CopyPlan } from "../../pkg/callscope";
import type { LocalFile } from "../host/blob-file";
import { Core } from "./core";
import { download } from "./download";
import { inputsOfCopy, page, withoutCommonFolders } from "./offline-copy";
import { caughtUp } from "./opening";
import { dialog, failAnd, forgetFailure, opened, say } from "./store";

const LARGEST_MB = 500;

/** The plan that waits for the user to say whether source code goes in. */
export const planToConfirm = signal<CopyPlan | undefined>(undefined);

export async function saveOfflineCopy(): Promise<void> {
  await caughtUp();
  forgetFailure();
  const plan = await opened.value?.core.ask("copyPlan").catch(failAnd(saveOfflineCopy));
  if (plan?.sources.length) [planToConfirm.value, dialog.value] = [plan, "save"];
  else if (plan) await save(plan, false);
}

export async function save(plan: CopyPlan, withSources: boolean): Promise<void> {
  if (!opened.value) return;
  const current = opened.value;
  const { title, setup } = current.overview;
  try {
    say("Packing the viewer, the data and this view…");
    const totals = await current.core.ask("totals");
    const paths = withSources ? [...plan.data, ...plan.sources] : plan.data;
    const contents = await current.core.call("contents", paths, plan.archives, LARGEST_MB * 1e6);
    if (!contents) {
      throw new Error(
        `The data is larger than the ${LARGEST_MB} MB that one HTML file can hold. Use callscope publish.`,
      );
    }
    const files = withoutCommonFolders(contents, setup.labels ?? "");
    if (plan.isPartial || plan.archives.length > 0) await checkAgainst(totals, files, plan.state);
    const isIncomplete = plan.hasLostFiles || current.hasGaps || !!current.inputs.isIncomplete;
    download(await page(files, plan.state, isIncomplete), title, "html");
    if (isIncomplete)
      say("The copy lacks the files that could not be read, and tells its reader so.");
  } catch (error) {
    failAnd(() => save(plan, withSources))(error as Error);
  }
}

/**
 * Ranks are inferred from all inputs together, so a choice of ranks may mean others once some are
 * left out. The copy is therefore opened as its reader will open it.
 */
async function checkAgainst(totals: [string, number][], files: LocalFile[], state: string) {
  const core = new Core();
  try {
    await core.call("open", inputsOfCopy(files), location.href);
    await core.call("restore", state, "exact");
    const own = new Map(await core.ask("totals"));
    const isSame = ([name, total]: [string, number]) =>
      Math.abs((own.get(name) ?? Number.NaN) - total) <= 1e-9 * Math.abs(total);
    if (totals.every(isSame)) return;
  } finally {
    core.stop();
  }
  throw new Error(
    "Without the inputs that are not shown, the copy would have other numbers, so it is not saved. " +
      "Open only those that you want to share.",
  );
}
