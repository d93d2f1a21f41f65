/** What the page shows. The view itself lives in the core: `screen` is its latest description. */

import { batch, computed, signal } from "@preact/signals";
import type { Action, ActionTraits, Overview, Screen } from "../../pkg/callscope";
import type { Progress } from "../host/traffic";
import type { Inputs } from "../worker/messages";
import { keepAnswers, questionsAfter } from "./answers-ahead";
import type { Core } from "./core";
import { HostFailure, Stopped } from "./errors";

export interface Opened {
  /** Tells one opened experiment from the next. */
  id: number;
  core: Core;
  inputs: Inputs;
  overview: Overview;
  /** Whether the profile lacks files that a host failed to send when it was opened. */
  hasGaps: boolean;
}

export interface Failure {
  message: string;
  /** Whether "Try again" is offered even without a step to repeat. */
  isOfHost?: boolean;
  /** Whether it says that the open experiment is not all that its link asks for. */
  isOfOpening?: boolean;
  retry?(): unknown;
  /** Another way on, for a failure that may last. */
  alternative?: { label: string; run(): void };
}

/** What the components of an open experiment are drawn from. */
export interface ViewProps {
  opened: Opened;
  screen: Screen;
}

/** One thing that the user did, as undo and the browser's history see it. */
export interface Step extends Pick<ActionTraits, "history" | "isRepeated"> {
  type: string;
}

export const opened = signal<Opened | undefined>(undefined);
export const screen = signal<Screen | undefined>(undefined);
export const loading = signal<{ name: string; progress?: Progress } | undefined>(undefined);
export const failure = signal<Failure | undefined>(undefined);
/** Counts the new attempts after a failure. At each, every pane asks again. */
export const retries = signal(0);
/** Why the open experiment lacks something that it has tried to read from a host. */
export const failedRead = computed(() => opened.value?.core.failedRead.value);
/** Set whenever the wasm of the open experiment traps, for example when its memory is full. */
export const trap = signal<Error | undefined>(undefined);
/** What was missing when the view of a link was restored. */
export const linkNotices = signal<string[]>([]);
export const dialog = signal<
  "keys" | "palette" | "address" | "formats" | "share" | "save" | "inputs" | "formulas" | undefined
>(undefined);
/** A short confirmation. A new object shows it anew, even if the text is the same. */
export const toast = signal<{ text: string } | undefined>(undefined);
/** Counts the actions after which the table should bring the selected row into view. */
export const selectionMoves = signal(0);
/** Counts the times that the core replaced the whole view, as after a transform or an undo. */
export const rebuilds = signal(0);
export const lastAction = signal<Step | undefined>(undefined);
/** How far a long pass over the sources has come, from 0 to 1. */
export const working = signal<number | undefined>(undefined);

/** A step that is no action of the core, such as opening inputs or changing their setup. */
export function largeStep(type: string): Step {
  return { type, history: "entry", isRepeated: false };
}

/** Resolves once the last action is shown. The worker answers in order, so all earlier ones are too. */
export let acting: Promise<Screen | undefined> = Promise.resolve(undefined);

export function act(action: Action): Promise<Screen | undefined> {
  acting = apply(action);
  return acting;
}

async function apply(action: Action): Promise<Screen | undefined> {
  const questions = questionsAfter(action);
  const applied = await opened.value?.core
    .call("apply", action, questions)
    .catch(failAnd(() => act(action)));
  if (!applied) return undefined;
  const { screen: next, traits, overview, answers } = applied;
  keepAnswers(next, questions, answers);
  lastAction.value = { type: action.type, ...traits };
  batch(() => {
    if (opened.value && overview) opened.value = { ...opened.value, overview };
    screen.value = next;
    if (traits.movesSelection) selectionMoves.value++;
    // The user has moved on. A pane that still lacks something asks again, and says so if it must.
    if (failure.value?.isOfHost) [failure.value, retries.value] = [undefined, retries.value + 1];
  });
  if (next.remarks.length > 0) say(next.remarks.join(" "));
  return next;
}

export function say(text: string): void {
  toast.value = { text };
}

/** A new attempt puts the last failure out of date, unless that still holds for the experiment. */
export function forgetFailure(): void {
  if (!failure.value?.isOfOpening) failure.value = undefined;
}

export function fail(error: Error): undefined {
  if (error instanceof Stopped) return;
  failure.value = { message: error.message, isOfHost: error instanceof HostFailure };
}

/** Shows an error. If a host has failed, "Try again" calls `retry`. */
export function failAnd(retry: () => unknown): (error: Error) => undefined {
  return (error) => {
    if (!(error instanceof HostFailure)) return fail(error);
    failure.value = { message: error.message, isOfHost: true, retry };
  };
}

/** Whether the user's last action waits for the rows that a preview lacks. */
export const actionWaits = signal(false);
