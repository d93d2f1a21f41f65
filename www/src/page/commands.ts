/** The commands that belong to no single pane. */

import type { Screen } from "../../pkg/callscope";
import { linkTo } from "./address-bar";
import { copy } from "./clipboard";
import { alsoCalled, type Command, command, element, withScreen } from "./command";
import { undoOrRedo, updateAddress } from "./navigation";
import { isInNotebook } from "./notebook";
import { restore } from "./opening";
import { saveOfflineCopy } from "./saving";
import { act, dialog, fail, largeStep, lastAction, opened } from "./store";
import { toggleTheme } from "./theme";

/** The zoom keys act on the flame graph while it has the focus, and otherwise on the table. */
function focusedShape({ view, flameShape }: Screen) {
  return document.activeElement === element("flame") ? flameShape : view;
}

function copySelection(method: "selectedRowText" | "selectedPathText", confirmation: string) {
  opened.value?.core.ask(method).then((text) => copy(text, confirmation), fail);
}

function showDialog(which: typeof dialog.value): void {
  // This dialog may have been closed a moment ago, and its close event comes late.
  dialog.value = undefined;
  dialog.value = which;
}

async function copyLink(): Promise<void> {
  if (!opened.value) return;
  const { core, inputs } = opened.value;
  if (inputs.files.length > 0 || isInNotebook) return showDialog("share");
  // The address bar may be behind the view, or hold a link that could not be opened.
  await updateAddress();
  const state = await core.call("state").catch(fail);
  if (state === undefined) return;
  const isLoopback = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const reach =
    isLoopback || location.protocol === "file:"
      ? ". It works on this machine only: for others, use callscope publish."
      : "";
  await copy(linkTo(inputs, state), `Link copied${reach}`);
}

async function resetView(): Promise<void> {
  if (await restore({ state: undefined, fit: "exact" }, resetView))
    lastAction.value = largeStep("reset");
}

function nextMetric({ metric }: Screen): void {
  const names = opened.value?.overview.metrics.filter((m) => m.hasValues).map((m) => m.name) ?? [];
  const name = names[(names.indexOf(metric) + 1) % names.length];
  if (name !== undefined) act({ type: "metric", name });
}

export const COMMANDS = {
  transform: command("Rows", "Transform the tree", ["x"], () => element("transform")?.click()),
  export: alsoCalled(
    "download save figure",
    command("General", "Export", ["e"], () => element("export")?.click()),
  ),
  metric: command("Views", "Next metric", ["m"], withScreen(nextMetric)),
  formulas: alsoCalled(
    "formula derived",
    command("Views", "Derive a metric by a formula", ["="], () => showDialog("formulas")),
  ),
  search: alsoCalled(
    "find filter pattern query",
    command("Views", "Search", ["/", "Ctrl+f"], () =>
      (element("search") as HTMLInputElement | null)?.select(),
    ),
  ),
  nextMatch: command("Views", "Next match", ["n"], () =>
    act({ type: "nextMatch", backwards: false }),
  ),
  previousMatch: command("Views", "Previous match", ["Shift+N"], () =>
    act({ type: "nextMatch", backwards: true }),
  ),

  hotPath: command("Rows", "Follow the hot path", ["h"], () => act({ type: "hotPath" })),
  expand: command("Rows", "Expand everything below", ["*"], () => act({ type: "expandSelection" })),
  zoom: command(
    "Rows",
    "Zoom to the row",
    ["z"],
    withScreen((s) => act({ type: "zoomToSelection", shape: focusedShape(s) })),
  ),
  zoomOut: command(
    "Rows",
    "Zoom out one level",
    ["Shift+Z", "Backspace"],
    withScreen((s) => act({ type: "zoomOut", shape: focusedShape(s) })),
  ),
  resetZoom: alsoCalled(
    "reset zoom",
    command(
      "Rows",
      "Zoom all the way out",
      ["0"],
      withScreen((s) => act({ type: "zoom", shape: focusedShape(s), row: 0 })),
    ),
  ),
  copyRow: command("Rows", "Copy the row", ["Ctrl+c"], () =>
    copySelection("selectedRowText", "Row copied"),
  ),
  copyPath: command("Rows", "Copy the call path", ["p"], () =>
    copySelection("selectedPathText", "Call path copied"),
  ),

  inputs: alsoCalled(
    "compare runs pool remove",
    command(
      "General",
      "Add or arrange inputs",
      ["Shift+I"],
      withScreen(() => showDialog("inputs")),
    ),
  ),
  openFiles: command("General", "Open files", ["o"], () => element("pick-files")?.click()),
  openFolder: command("General", "Open a folder", ["Shift+O"], () =>
    element("pick-folder")?.click(),
  ),
  openAddress: command("General", "Open address", ["a"], () => showDialog("address")),
  reset: alsoCalled(
    "first default start over",
    command("Views", "Reset the view and the setup", [], resetView),
  ),
  undo: command("General", "Undo", ["Ctrl+z"], () => undoOrRedo(-1)),
  redo: command("General", "Redo", ["Ctrl+Shift+Z", "Ctrl+y"], () => undoOrRedo(1)),
  copyLink: alsoCalled(
    "share address url",
    command("General", "Copy link", ["Shift+C"], withScreen(copyLink)),
  ),
  save: alsoCalled(
    "share offline download",
    command(
      "General",
      "Save as one HTML file",
      isInNotebook ? [] : ["Ctrl+s"],
      withScreen(saveOfflineCopy),
    ),
  ),
  theme: alsoCalled(
    "theme colours night mode",
    command("General", "Light or dark", ["t"], toggleTheme),
  ),
  palette: command("General", "Find a command", ["Ctrl+k"], () => showDialog("palette")),
  keys: alsoCalled(
    "help keys legend",
    command("General", "Keyboard shortcuts", ["?"], () => showDialog("keys")),
  ),
};

/** A notebook's view opens no other profile. */
export function isOffered(own: Command): boolean {
  const { openFiles, openFolder, openAddress } = COMMANDS;
  return !isInNotebook || ![openFiles, openFolder, openAddress].includes(own);
}
