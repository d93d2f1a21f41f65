import { signal } from "@preact/signals";
import type { ColumnKey, Legend } from "../../pkg/callscope";
import { CommandButton } from "../chrome/controls";
import type { PaneProps } from "../chrome/Workspace";
import { COMMANDS, setFlame } from "../page/commands";
import { isDark } from "../page/theme";
import { css, shadeOf } from "./colours";

/** Of the graph that was drawn last. */
export const legend = signal<Legend | undefined>(undefined);

function Scale({ low, high, signed }: Legend) {
  const stops = (signed ? [-1, -0.5, -0.1, 0, 0.1, 0.5, 1] : [0, 0.1, 0.5, 1]).map(
    (shade) => `${css(shadeOf(shade, isDark.value))} ${100 * (signed ? (shade + 1) / 2 : shade)}%`,
  );
  return (
    <span class="scale" role="img" aria-label={`Colours from ${low} to ${high}`}>
      {low}
      <i style={{ background: `linear-gradient(to right, ${stops.join()})` }} />
      {high}
    </span>
  );
}

/** By name, by module, or by any column of the table. */
function ColourChooser({
  opened: { overview },
  screen: { columns, headings, flame, metric },
}: PaneProps) {
  const choices = new Map<string, string>();
  const offer = (key: ColumnKey, title: string) =>
    choices.set(JSON.stringify([key.metric, key.side, key.measure ?? "sum"]), title);
  if (flame.colourBy) offer(flame.colourBy, flame.colourBy.metric);
  const current = [...choices.keys()][0];
  for (const [index, { key }] of columns.entries()) {
    const { run, metric, measure } = headings[index] ?? {};
    offer(key, [measure, run, metric, `(${key.side})`].filter(Boolean).join(" "));
  }
  if (overview.metrics.some(({ name, hasStatistics }) => name === metric && hasStatistics)) {
    offer({ metric, side: "inclusive", measure: { of: "imbalance" } }, "imbalance (max / mean)");
  }
  const choose = (value: string) => {
    if (value === "name" || value === "module")
      return setFlame({ colouring: value, colourBy: undefined });
    const [metric, side, measure] = JSON.parse(value);
    setFlame({ colourBy: { metric, side, measure } });
  };
  return (
    <select
      class="colours"
      aria-label="Colour"
      value={current ?? flame.colouring}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      <option value="name">Colour by name</option>
      {overview.hasModules && <option value="module">Colour by module</option>}
      {[...choices].map(([value, title]) => (
        <option key={value} value={value}>
          Colour by {title}
        </option>
      ))}
    </select>
  );
}

export function FlameTools({ opened, screen }: PaneProps) {
  const { overview } = opened;
  return (
    <>
      {screen.unmatched && (
        <CommandButton command={COMMANDS.bothRuns} pressed={screen.flame.bothRuns}>
          Both runs
        </CommandButton>
      )}
      <CommandButton command={COMMANDS.invert} pressed={screen.flame.inverted}>
        Inverted
      </CommandButton>
      {overview.hasLoopsOrLines && (
        <CommandButton command={COMMANDS.lexical} pressed={screen.flame.lexical}>
          Loops and lines
        </CommandButton>
      )}
      <ColourChooser opened={opened} screen={screen} />
      {legend.value && <Scale {...legend.value} />}
    </>
  );
}
