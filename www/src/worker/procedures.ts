/**
 * The calls that take more than one method of the `Session`. A question that such a method answers
 * alone needs no entry here: the page puts it with `Core.ask`.
 */

import {
  type ExportFormat,
  HelperTask,
  initSync,
  type Operation,
  readFormulaFile,
  type SetupChange,
  type SummaryFormat,
  type Target,
} from "../../pkg/callscope";
import type { LocalFile } from "../host/blob-file";
import { readKernelThrough } from "../host/kernel";
import { written } from "./exporting";
import { contents, localFiles, readThrough, sourceFile, traffic } from "./files";
import { askForHelpThrough } from "./helpers";
import type { Applied, HelpRequest } from "./messages";
import {
  addMore,
  apply,
  open,
  readAgain,
  readMore,
  restore,
  session,
  shown,
  state,
} from "./opening";

/** `CallTraits` explains the two traits. */
export interface Procedure {
  suitsPreview: boolean;
  startsWork?(result: never): boolean;
  run(...args: never[]): unknown;
}

const evenOnPreview = <Run>(run: Run) => ({ suitsPreview: true, run });
const onWholeProfile = <Run>(run: Run) => ({ suitsPreview: false, run });

export const PROCEDURES = {
  start: evenOnPreview(
    (
      module: WebAssembly.Module,
      helperCount: number,
      blobs: MessagePort,
      jobs: MessagePort,
      kernel?: MessagePort,
    ) => {
      readThrough(blobs);
      askForHelpThrough(jobs, helperCount);
      if (kernel) readKernelThrough(kernel);
      initSync({ module });
    },
  ),
  open: evenOnPreview(open),
  help: evenOnPreview(async ({ files, job }: HelpRequest) => {
    const task = new HelperTask(localFiles(files), job);
    let result = task.step();
    for (; !result; result = task.step()) await traffic.settled();
    task.free();
    return result.buffer as ArrayBuffer;
  }),
  shown: evenOnPreview(shown),
  state: evenOnPreview(state),
  // These two load the whole profile themselves, if the view or the action needs it.
  restore: evenOnPreview(restore),
  apply: {
    ...evenOnPreview(apply),
    startsWork: ({ traits, answers }: Applied) => traits.startsWork || answers.length > 0,
  },
  readAgain: { ...evenOnPreview(readAgain), startsWork: () => true },
  readMore: onWholeProfile(readMore),
  addMore: onWholeProfile(addMore),
  change: onWholeProfile((change: SetupChange) => {
    session.change(change);
    return shown();
  }),
  transform: onWholeProfile((operation: Operation, target: Target) => {
    session.transform(operation, target);
    return shown();
  }),
  export: onWholeProfile((format: ExportFormat) => written(session.startExport(format))),
  saveSummary: onWholeProfile((format: SummaryFormat, link: string) =>
    written(session.startSummary(format, link)),
  ),
  contents: onWholeProfile(contents),
  setSourceFolder: onWholeProfile((folder: LocalFile[]) =>
    session.setSourceFolder(localFiles(folder)),
  ),
  sourceFile: onWholeProfile((path: string, copyPath: string | undefined) =>
    sourceFile(session, path, copyPath),
  ),
  readFormulaFile: evenOnPreview(readFormulaFile),
} satisfies Record<string, Procedure>;
