/** Everything that can be done now, as commands. */

import type { Grouping, Overview, Recipe, Screen } from "../../pkg/callscope";
import { COMMANDS, type Command, command, setCode } from "../page/commands";
import { EXPORTS } from "../page/exports";
import { goHome } from "../page/navigation";
import { configure, transform } from "../page/opening";
import { act } from "../page/store";
import { FOR_EVERYTHING, FOR_MATCHES, FOR_SELECTION } from "../page/transforms";
import {
  copyLinkTo,
  findings,
  readAllSources,
  saveFigureOf,
  showFinding,
} from "../panes/findings/actions";
import { colourChoices } from "../panes/flame/FlameTools";
import { DEPTH_COMMANDS } from "../panes/table/TableTools";
import { TRACE_COMMANDS } from "../panes/trace/commands";
import { MODES, study } from "../setup/RunBar";

const entry = (label: string, run: () => unknown) => command("General", label, [], run);

function titled(title: string, commands: Command[]): Command[] {
  return commands.map((own) => ({ ...own, label: `${title}: ${own.label}` }));
}

/** For what needs a value: shows its field, and hands the user over to it. */
function fieldOf(label: string, show: () => unknown, selector: string): Command {
  return entry(label, async () => {
    await show();
    // It is drawn within a few frames.
    for (let frame = 0; frame < 60 && !document.querySelector(selector); frame++)
      await new Promise(requestAnimationFrame);
    document.querySelector<HTMLElement>(selector)?.focus();
  });
}

/** These need no profile. */
export function startEntries(): Command[] {
  const { openFiles, openFolder, openAddress, theme, keys } = COMMANDS;
  return [openFiles, openFolder, openAddress, theme, keys];
}

export function entries(overview: Overview, screen: Screen, recipes: Recipe[]): Command[] {
  return [
    ...Object.values(COMMANDS).filter((own) => own !== COMMANDS.palette),
    ...ofFindings(),
    ...ofMetrics(overview, screen, recipes),
    ...ofTransforms(overview, screen),
    ...ofRuns(overview, screen),
    ...ofPanes(overview, screen),
    ...titled("Expand", DEPTH_COMMANDS),
    ...titled("Export", EXPORTS),
    entry("Go to the start page", goHome),
  ];
}

function ofFindings(): Command[] {
  const { list = [], isPartial = false } = findings.value ?? {};
  const each = (title: string, run: (position: number) => unknown) =>
    list.map(({ message }, position) => entry(`${title}: ${message}`, () => run(position)));
  return [
    ...each("Finding", showFinding),
    ...each("Copy the link to a finding", copyLinkTo),
    ...each("Save a finding as a figure", saveFigureOf),
    ...(isPartial ? [entry("Findings: read all sources", readAllSources)] : []),
  ];
}

function ofMetrics(overview: Overview, screen: Screen, recipes: Recipe[]): Command[] {
  const rankBy = async ({ definitions }: Recipe) => {
    await act({ type: "addFormulas", definitions });
    const name = definitions[0]?.name;
    if (name) await act({ type: "metric", name });
  };
  return [
    ...overview.metrics
      .filter(({ hasValues }) => hasValues)
      .map(({ name }) => entry(`Sort by ${name}`, () => act({ type: "metric", name }))),
    entry("Sort by name", () => act({ type: "sort", column: undefined })),
    ...recipes
      .filter(({ asks }) => !asks)
      .map((recipe) => entry(`Derive and sort by: ${recipe.title}`, () => rankBy(recipe))),
    ...colourChoices(overview, screen).map(({ title, choose }) => entry(title, choose)),
  ];
}

function ofTransforms({ setup: { transforms } }: Overview, screen: Screen): Command[] {
  return [
    ...titled("Transform the row", FOR_SELECTION),
    ...titled("Transform the matches", screen.matches?.count ? FOR_MATCHES : []),
    ...FOR_EVERYTHING,
    ...[0.1, 1, 5].map((below) =>
      entry(`Prune below ${below}%`, () => transform("prune", { below })),
    ),
    ...screen.steps.map(({ title }, index) =>
      entry(`Remove the step ${title}`, () =>
        configure({ transforms: transforms.toSpliced(index, 1) }),
      ),
    ),
  ];
}

function ofRuns(overview: Overview, screen: Screen): Command[] {
  const { inputs, mode, countsIdle, singledOut, excerpt } = overview.setup;
  const showSources = () => act({ type: "sourcesPane", shown: true });
  const group = (label: string, grouping?: Grouping) => entry(label, () => configure({ grouping }));
  const ofSources = [
    fieldOf("Choose sources", showSources, ".source-choice input"),
    fieldOf("Compare a source with the others", showSources, ".plot"),
    group("Group sources by rank", "rank"),
    group("Group sources by node", "node"),
    group("Ungroup sources"),
    entry("Count idle sources, or don't", () => configure({ countsIdle: !countsIdle })),
  ];
  const ofInputs = MODES.map(([mode, label]) =>
    entry(`${label} the inputs`, () => configure({ mode, singledOut: undefined })),
  );
  const ofComparing = [
    ...([undefined, "strong", "weak"] as const).map((scaling) =>
      entry(`Scaling study: ${scaling ?? "none"}`, () => study(overview, screen, scaling)),
    ),
    ...inputs.map(({ id, name }) =>
      entry(`Baseline: ${name ?? id}`, () => configure({ baseline: id })),
    ),
  ];
  return [
    overview.hasSources && ofSources,
    inputs.length > 1 && ofInputs,
    inputs.length > 1 && mode === "compare" && ofComparing,
    singledOut && entry("Back to all sources", () => configure({ singledOut: undefined })),
    excerpt &&
      entry("Back to the measured profile", () =>
        configure({ excerpt: undefined, singledOut: undefined }),
      ),
  ].flatMap((own) => own || []);
}

function ofPanes({ hasFiles }: Overview, { code, graph, selection }: Screen): Command[] {
  const showTrace = () => act({ type: "pane", pane: "trace" });
  const showGraph = async (aroundSelection: boolean) => {
    await act({ type: "graph", settings: { ...graph, aroundSelection } });
    await act({ type: "pane", pane: "graph" });
  };
  const ofCode = [
    entry("Source code: definition or call site", () =>
      setCode({ shown: true, atCallSite: !code.atCallSite }),
    ),
    entry("Source code: this call path or all paths", () =>
      setCode({ shown: true, allPaths: !code.allPaths }),
    ),
    fieldOf(
      "Source code: find in the file",
      () => setCode({ shown: true }),
      "[aria-label='Find in the file']:enabled",
    ),
  ];
  return [
    ...titled("Trace", [
      ...Object.values(TRACE_COMMANDS),
      fieldOf("Set the depth", showTrace, ".trace-depth"),
      fieldOf("Choose lines", showTrace, ".trace-filter"),
    ]),
    entry("Call graph: the costliest functions", () => showGraph(false)),
    entry("Call graph: around the selection", () => showGraph(true)),
    fieldOf(
      "Call graph: number of functions",
      () => showGraph(graph.aroundSelection),
      "[aria-label='Functions in the graph']",
    ),
    ...(hasFiles ? ofCode : []),
    ...(selection.allocator
      ? [entry("Go to the allocator", () => act({ type: "goToAllocator" }))]
      : []),
  ];
}
