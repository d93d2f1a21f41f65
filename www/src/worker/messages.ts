/** The messages between the page and its worker. */

import type { ActionTraits, Overview, Screen } from "../../pkg/callscope";
import type { LocalFile } from "../host/blob-file";
import type { Progress } from "../host/traffic";

export interface Inputs {
  files: LocalFile[];
  /** Addresses of hosted inputs. As in a link, they may be relative to the page. */
  addresses: string[];
  /** Whether they come from an offline copy that was saved while some files could not be read. */
  isIncomplete?: boolean;
}

/** What an experiment's worker asks a helper to do. */
export interface HelpRequest {
  files: LocalFile[];
  /** See `HelperTask`. */
  job: string | undefined;
}

/** How the worker schedules one call. */
export interface CallTraits {
  /**
   * Whether a preview, which is the first screen of a published index, gives the exact answer.
   * If not, the call waits until the whole profile is loaded.
   */
  suitsPreview: boolean;
  /** Whether the answer may have pending values, so that background work must follow it. */
  startsWork: boolean;
}

/**
 * A call names one of the worker's procedures, or else a method of the `Session` with its traits.
 */
export type Callee = { procedure: string } | ({ method: string } & CallTraits);
export type Call = Callee & { id: number; args: unknown[] };

export type Reply =
  | { id: number; result: unknown }
  | { id: number; error: string; cause: "trap" | "host" | "other" }
  | { failedRead: string | undefined }
  | { progress: Progress }
  | { update: WorkUpdate };

/** All that the page needs to show a tree that the core has built anew. */
export interface Shown {
  overview: Overview;
  screen: Screen;
  /** Whether the profile lacks files that a host failed to send when it was opened. */
  hasGaps: boolean;
}

/** A call of the `Session` that is answered together with an action. A preview can answer both. */
export interface QuestionAhead {
  method: "lines" | "picture";
  args: unknown[];
}

/** What an action has led to. */
export interface Applied {
  screen: Screen;
  traits: ActionTraits;
  /** It is sent only if the action has changed the list of metrics. */
  overview: Overview | undefined;
  /** One for each `QuestionAhead`. */
  answers: unknown[];
}

/** What background work tells the page. An empty update says that the work has ended. */
export interface WorkUpdate {
  screen?: Screen;
  /** From 0 to 1. It is sent only while a long pass over the sources is under way. */
  progress?: number;
  /** The whole profile, at the moment when it replaces a preview. */
  whole?: Shown;
  /** It is sent when an action has to wait for the whole profile. */
  actionWaits?: boolean;
  failure?: string;
}

export function reply(message: Reply): void {
  postMessage(message);
}
