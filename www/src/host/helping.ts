/** Passes jobs from an experiment's worker to the page, which has other workers do them. */

import type { LocalFile } from "./blob-file";

export interface HelpRequest {
  files: LocalFile[];
  /** See `HelperTask`. */
  job: string | undefined;
}

/** More would mostly wait for the worker that joins their results, and each needs memory. */
export const HELPER_COUNT = Math.min(navigator.hardwareConcurrency || 1, 8);
