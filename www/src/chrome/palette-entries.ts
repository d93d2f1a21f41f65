/** The commands that the palette offers for the current view. */

import type { Overview, Recipe, Screen } from "../../pkg/callscope";
import type { Command } from "../page/command";
import { paletteEntry, titled } from "../page/command";
import { COMMANDS, isOffered } from "../page/commands";
import { EXPORTS } from "../page/exports";
import { goHome } from "../page/navigation";
import { isInNotebook } from "../page/notebook";
import { changeSetup, configure, transform } from "../page/opening";
import type { ViewProps } from "../page/store";
import { act } from "../page/store";
import { FOR_EVERYTHING, FOR_MATCHES, FOR_SELECTION, removeStep } from "../page/transforms";
import { PANES } from "../panes/registry";
import { chooseAll } from "../setup/ChoiceBar";
import { MODES } from "../setup/RunBar";
import { ALL_COMMANDS } from "./keys";

/** The commands that the palette offers while no profile is open. */
export function startEntries(): Command[] {
  const { openFiles, openFolder, openAddress, theme, keys } = COMMANDS;
  return [openFiles, openFolder, openAddress, theme, keys].filter(isOffered);
}

export function entries(props: ViewProps, recipes: Recipe[]): Command[] {
  const [{ overview }, { screen }] = [props.opened, props];
  return [
    ...ALL_COMMANDS.filter((own) => own !== COMMANDS.palette),
    ...ofMetrics(overview, recipes),
    ...ofTransforms(overview, screen),
    ...ofRuns(overview),
    ...PANES.flatMap(({ parts }) => parts.value?.paletteEntries?.(props) ?? []),
    ...(screen.selection.allocator
      ? [paletteEntry("Go to the allocator", () => act({ type: "goToAllocator" }))]
      : []),
    ...titled("Export", EXPORTS),
    ...(isInNotebook ? [] : [paletteEntry("Go to the start page", goHome)]),
  ];
}

function ofMetrics(overview: Overview, recipes: Recipe[]): Command[] {
  const rankBy = async ({ definitions }: Recipe) => {
    await act({ type: "addFormulas", definitions });
    const name = definitions[0]?.name;
    if (name) await act({ type: "metric", name });
  };
  return [
    ...overview.metrics
      .filter(({ hasValues }) => hasValues)
      .map(({ name }) => paletteEntry(`Sort by ${name}`, () => act({ type: "metric", name }))),
    paletteEntry("Sort by name", () => act({ type: "sort", column: undefined })),
    ...recipes
      .filter(({ asks }) => !asks)
      .map((recipe) => paletteEntry(`Derive and sort by: ${recipe.title}`, () => rankBy(recipe))),
  ];
}

function ofTransforms(overview: Overview, screen: Screen): Command[] {
  return [
    ...titled("Transform the row", FOR_SELECTION),
    ...titled("Transform the matches", screen.matches?.count ? FOR_MATCHES : []),
    ...FOR_EVERYTHING,
    ...[0.1, 1, 5].map((below) =>
      paletteEntry(`Prune below ${below}%`, () => transform("prune", { below })),
    ),
    ...screen.steps.map(({ title }, index) =>
      paletteEntry(`Remove the step ${title}`, () => removeStep(overview, index)),
    ),
  ];
}

function ofRuns(overview: Overview): Command[] {
  const { inputs, mode, singledOut, excerpt } = overview.setup;
  const ofInputs = MODES.map(([mode, label]) =>
    paletteEntry(`${label} the inputs`, () => changeSetup({ type: "mode", mode })),
  );
  const ofComparing = [
    ...([undefined, "strong", "weak"] as const).map((scaling) =>
      paletteEntry(`Scaling study: ${scaling ?? "none"}`, () =>
        changeSetup({ type: "scaling", scaling }),
      ),
    ),
    ...overview.compared.map(([id, name]) =>
      paletteEntry(`Baseline: ${name}`, () => configure({ baseline: id })),
    ),
  ];
  return [
    inputs.length > 1 && ofInputs,
    inputs.length > 1 && mode === "compare" && ofComparing,
    singledOut &&
      paletteEntry(`Back to all ${overview.noun}`, () => configure({ singledOut: null })),
    overview.chosenShare && paletteEntry("Count all ranks and threads", chooseAll),
    excerpt &&
      paletteEntry("Back to the measured profile", () =>
        configure({ excerpt: null, singledOut: null }),
      ),
  ].flatMap((own) => own || []);
}
