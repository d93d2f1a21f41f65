import { signal } from "@preact/signals";
import type { Findings } from "../../../pkg/callscope";
import { type Command, paletteEntry } from "../../page/command";
import { COMMANDS } from "../../page/commands";
import { exportAs } from "../../page/exports";
import { restore } from "../../page/opening";
import { act, fail, largeStep, lastAction, opened } from "../../page/store";

/** The findings, while their list is shown. */
export const findings = signal<Findings | undefined>(undefined);

/** The id of the experiment whose sources may be read however long that takes. */
export const thoroughFor = signal<number | undefined>(undefined);

export function readAllSources(): void {
  thoroughFor.value = opened.value?.id;
}

export async function showFinding(position: number): Promise<boolean> {
  const state = await opened.value?.core.ask("findingState", position).catch(fail);
  if (state === undefined) return false;
  const isShown = await restore({ state, fit: "exact" }, () => showFinding(position));
  if (isShown) lastAction.value = largeStep("finding");
  return isShown;
}

export async function copyLinkTo(position: number): Promise<void> {
  if (await showFinding(position)) COMMANDS.copyLink.run();
}

export async function saveFigureOf(position: number): Promise<void> {
  if (await showFinding(position)) await exportAs("svg");
}

export async function addToReport(position: number): Promise<void> {
  if (await showFinding(position)) await act({ type: "addNote", text: "" });
}

export function paletteEntries(): Command[] {
  const { list = [], isPartial = false } = findings.value ?? {};
  const each = (title: string, run: (position: number) => unknown) =>
    list.map(({ message }, position) => paletteEntry(`${title}: ${message}`, () => run(position)));
  return [
    ...each("Finding", showFinding),
    ...each("Copy the link to a finding", copyLinkTo),
    ...each("Save a finding as a figure", saveFigureOf),
    ...each("Add a finding to the report", addToReport),
    ...(isPartial ? [paletteEntry("Findings: read all ranks and threads", readAllSources)] : []),
  ];
}
