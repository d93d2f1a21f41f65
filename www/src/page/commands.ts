/** Every command with its keys. The palette, the key sheet, the row menu and the tooltips are made from this. */

import type { CodeSettings, FlameSettings, Screen } from "../../pkg/callscope";
import { toggleFindings } from "../panes/findings/showing";
import { copy } from "./clipboard";
import { travel, updateAddress } from "./navigation";
import { saveOfflineCopy } from "./offline-copy";
import { act, dialog, fail, opened, screen } from "./store";
import { toggleTheme } from "./theme";

export interface Command {
  label: string;
  /** As `KeyboardEvent.key` spells them, after `Ctrl+` and `Shift+`. Ctrl stands for ⌘ too. */
  keys: string[];
  group: "Views" | "Rows" | "Flame graph" | "Trace" | "General";
  run(): void;
}

export function command(
  group: Command["group"],
  label: string,
  keys: string[],
  run: () => unknown,
): Command {
  return { group, label, keys, run };
}

const withScreen = (run: (screen: Screen) => unknown) => () => screen.value && run(screen.value);
const element = (id: string) => document.getElementById(id);

export function setFlame(change: Partial<FlameSettings>): void {
  if (screen.value) act({ type: "flame", settings: { ...screen.value.flame, ...change } });
}

export function setCode(change: Partial<CodeSettings>): void {
  if (screen.value) act({ type: "code", settings: { ...screen.value.code, ...change } });
}

/** Zooming is for the flame graph while that has the focus, and else for the table. */
function focusedShape({ view, flameShape }: Screen) {
  return document.activeElement === element("flame") ? flameShape : view;
}

function copySelection(method: "selectedRowText" | "selectedPathText", confirmation: string) {
  opened.value?.core.ask(method).then((text) => copy(text, confirmation), fail);
}

function showDialog(which: typeof dialog.value): void {
  dialog.value = which;
}

async function copyLink(): Promise<void> {
  if (opened.value?.inputs.files.length) return showDialog("share");
  await updateAddress();
  const isLoopback = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const reach = isLoopback
    ? ". It works on this machine only: for others, use callscope publish."
    : "";
  await copy(location.href, `Link copied${reach}`);
}

function nextMetric({ metric }: Screen): void {
  const names = opened.value?.overview.metrics.filter((m) => m.hasValues).map((m) => m.name) ?? [];
  const name = names[(names.indexOf(metric) + 1) % names.length];
  if (name !== undefined) act({ type: "metric", name });
}

export const COMMANDS = {
  topDown: command("Views", "Top-down", ["1"], () => act({ type: "view", view: "top-down" })),
  bottomUp: command("Views", "Bottom-up", ["2"], () => act({ type: "view", view: "bottom-up" })),
  flat: command("Views", "Flat", ["3"], () => act({ type: "view", view: "flat" })),
  inlining: command("Views", "Inlining", ["4"], () => act({ type: "view", view: "inlining" })),
  trace: command("Views", "Trace", ["6"], () => act({ type: "pane", pane: "trace" })),
  flameGraph: command("Views", "Flame graph", ["7"], () => act({ type: "pane", pane: "flame" })),
  callGraph: command("Views", "Call graph", ["8"], () => act({ type: "pane", pane: "graph" })),
  information: command("Views", "Info", ["9"], () => act({ type: "pane", pane: "information" })),
  findings: command("Views", "Show or hide the findings", ["w"], withScreen(toggleFindings)),
  transform: command("Rows", "Transform the tree", ["x"], () => element("transform")?.click()),
  export: command("General", "Export", ["e"], () => element("export")?.click()),
  metric: command("Views", "Next metric", ["m"], withScreen(nextMetric)),
  sort: command(
    "Views",
    "Sort by exclusive or inclusive cost",
    ["s"],
    withScreen(({ metric, sort }) =>
      act({
        type: "sort",
        column: { metric, side: sort.side === "inclusive" ? "exclusive" : "inclusive" },
      }),
    ),
  ),
  columns: command("Views", "Choose columns", ["c"], () => element("columns")?.click()),
  sources: command(
    "Views",
    "Plot and choose sources",
    ["r"],
    withScreen(({ sourcesPane }) => act({ type: "sourcesPane", shown: !sourcesPane })),
  ),
  code: command(
    "Views",
    "Show or hide the source code",
    ["v"],
    withScreen(({ code }) => setCode({ shown: !code.shown })),
  ),
  formulas: command("Views", "Derive a metric by a formula", ["="], () => showDialog("formulas")),
  depth: command("Views", "Expand to a depth", ["d"], () => element("depth")?.click()),
  flatten: command("Views", "Flatten the flat view", ["f"], () => act({ type: "flatten" })),
  unflatten: command("Views", "Unflatten it", ["Shift+F"], () => act({ type: "unflatten" })),
  search: command("Views", "Search", ["/", "Ctrl+f"], () =>
    (element("search") as HTMLInputElement | null)?.select(),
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
  resetZoom: command(
    "Rows",
    "Zoom all the way out",
    ["0"],
    withScreen((s) => act({ type: "zoom", shape: focusedShape(s), row: 0 })),
  ),
  copyRow: command("Rows", "Copy the row", ["Ctrl+c"], () =>
    copySelection("selectedRowText", "Row copied"),
  ),
  copyPath: command("Rows", "Copy the call path", ["p"], () =>
    copySelection("selectedPathText", "Call path copied"),
  ),

  switchPane: command("Flame graph", "Go between graph and table", ["g"], () =>
    element(document.activeElement === element("flame") ? "table" : "flame")?.focus(),
  ),
  invert: command(
    "Flame graph",
    "Invert",
    ["i"],
    withScreen(({ flame }) => setFlame({ inverted: !flame.inverted })),
  ),
  lexical: command(
    "Flame graph",
    "Show loops and lines",
    ["l"],
    withScreen(({ flame }) => setFlame({ lexical: !flame.lexical })),
  ),

  bothRuns: command(
    "Flame graph",
    "Add the baseline to the widths, to see what is gone",
    ["b"],
    withScreen(({ flame }) => setFlame({ bothRuns: !flame.bothRuns })),
  ),

  inputs: command(
    "General",
    "Add or arrange inputs",
    ["Shift+I"],
    withScreen(() => showDialog("inputs")),
  ),
  openFiles: command("General", "Open files", ["o"], () => element("pick-files")?.click()),
  openFolder: command("General", "Open a folder", ["Shift+O"], () =>
    element("pick-folder")?.click(),
  ),
  openAddress: command("General", "Open address", ["a"], () => showDialog("address")),
  undo: command("General", "Undo", ["Ctrl+z"], () => travel(-1)),
  redo: command("General", "Redo", ["Ctrl+Shift+Z", "Ctrl+y"], () => travel(1)),
  copyLink: command("General", "Copy link", ["Shift+C"], withScreen(copyLink)),
  save: command("General", "Save as one HTML file", ["Ctrl+s"], withScreen(saveOfflineCopy)),
  theme: command("General", "Light or dark", ["t"], toggleTheme),
  palette: command("General", "Find a command", ["Ctrl+k"], () => showDialog("palette")),
  keys: command("General", "Keyboard shortcuts", ["?"], () => showDialog("keys")),
};

export function tooltip({ label, keys }: Command): string {
  return keys[0] ? `${label} (${keyName(keys[0])})` : label;
}

export function keyName(key: string): string {
  const name = key.replace(/(^|\+)[a-z]$/, (letter) => letter.toUpperCase());
  return /Mac/.test(navigator.platform) ? name.replace("Ctrl+", "⌘") : name;
}

export function listenToKeys(): void {
  addEventListener("keydown", (event) => {
    const target = event.composedPath()[0] as HTMLElement;
    const isTyping = target.matches?.(
      "input:not([type=checkbox], [type=radio]), select, dialog *, dialog, [contenteditable], .cm-panel *",
    );
    if (event.defaultPrevented || event.altKey) return;
    const isLetter = /^[a-z]$/i.test(event.key);
    const letter = event.shiftKey ? `Shift+${event.key.toUpperCase()}` : event.key.toLowerCase();
    const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (isLetter ? letter : event.key);
    if (isTyping && (dialog.value || !COMMANDS.palette.keys.includes(key))) return;
    if (key === "Ctrl+c" && getSelection()?.toString()) return;
    const found = Object.values(COMMANDS).find(({ keys }) => keys.includes(key));
    if (!found || (!opened.value && found.group !== "General")) return;
    event.preventDefault();
    found.run();
  });
}
