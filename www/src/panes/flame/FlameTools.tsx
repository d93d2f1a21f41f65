import { signal } from "@preact/signals";
import type { Colouring, ColumnKey, Legend, Overview, Screen } from "../../../pkg/callscope";
import { isSameColumn } from "../../page/columns";
import type { ViewProps } from "../../page/store";
import { isDark } from "../../page/theme";
import { css, shadeOf } from "../../ui/colours";
import { CommandButton } from "../../ui/controls";
import { FLAME_COMMANDS, setFlame } from "./commands";

/** The colour scale of the flame graph that was drawn last. */
export const legend = signal<Legend | undefined>(undefined);

function Scale({ low, high, signed, hasNoise }: Legend) {
  const stops = (signed ? [-1, -0.5, -0.1, 0, 0.1, 0.5, 1] : [0, 0.1, 0.5, 1]).map(
    (shade) => `${css(shadeOf(shade, isDark.value))} ${100 * (signed ? (shade + 1) / 2 : shade)}%`,
  );
  return (
    <span class="scale" role="img" aria-label={`Colours from ${low} to ${high}`}>
      {low}
      <i style={{ background: `linear-gradient(to right, ${stops.join()})` }} />
      {high}
      {hasNoise && ", grey: noise"}
    </span>
  );
}

interface ColourChoice {
  title: string;
  isChosen: boolean;
  choose(): void;
}

/** The ways to colour the graph: by name, module or category, or by any column of the table. */
export function colourChoices(
  overview: Overview,
  { columns, headings, flame, metric }: Screen,
): ColourChoice[] {
  const titles: [ColumnKey, string][] = columns.map(({ key }, index) => {
    const { run, metric, measure } = headings[index] ?? {};
    return [key, [measure, run, metric, `(${key.side})`].filter(Boolean).join(" ")];
  });
  const offer = (key: ColumnKey, title: string) =>
    titles.some(([known]) => isSameColumn(known, key)) || titles.push([key, title]);
  if (overview.metrics.some(({ name, hasStatistics }) => name === metric && hasStatistics))
    offer({ metric, side: "inclusive", measure: { of: "imbalance" } }, "imbalance (max / mean)");
  if (flame.colourBy) offer(flame.colourBy, flame.colourBy.metric);
  const plain: Colouring[] = overview.hasModules
    ? ["name", "module", "category"]
    : ["name", "category"];
  return [
    ...plain.map((colouring) => ({
      title: `Colour by ${colouring}`,
      isChosen: !flame.colourBy && flame.colouring === colouring,
      choose: () => setFlame({ colouring, colourBy: null }),
    })),
    ...titles.map(([colourBy, title]) => ({
      title: `Colour by ${title}`,
      isChosen: isSameColumn(colourBy, flame.colourBy ?? {}),
      choose: () => setFlame({ colourBy }),
    })),
  ];
}

function ColourChooser({ opened, screen }: ViewProps) {
  const choices = colourChoices(opened.overview, screen);
  return (
    <select
      class="colours"
      aria-label="Colour"
      value={choices.findIndex(({ isChosen }) => isChosen)}
      onChange={({ currentTarget }) => choices[currentTarget.selectedIndex]?.choose()}
    >
      {choices.map(({ title }, index) => (
        <option key={index} value={index}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function FlameTools({ opened, screen }: ViewProps) {
  const { overview } = opened;
  return (
    <>
      {screen.unmatched && (
        <CommandButton command={FLAME_COMMANDS.bothRuns} pressed={screen.flame.bothRuns}>
          Both runs
        </CommandButton>
      )}
      <CommandButton command={FLAME_COMMANDS.invert} pressed={screen.flame.inverted}>
        Inverted
      </CommandButton>
      {overview.hasLoopsOrLines && (
        <CommandButton command={FLAME_COMMANDS.lexical} pressed={screen.flame.lexical}>
          Loops and lines
        </CommandButton>
      )}
      <ColourChooser opened={opened} screen={screen} />
      {legend.value && <Scale {...legend.value} />}
    </>
  );
}
