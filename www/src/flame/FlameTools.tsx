import type { Colouring } from "../../pkg/callscope";
import { CommandButton } from "../chrome/controls";
import { Search } from "../chrome/Search";
import type { PaneProps } from "../chrome/Workspace";
import { COMMANDS, setFlame } from "../page/commands";
import { act } from "../page/store";

export function FlameTools({ opened: { overview }, screen }: PaneProps) {
  const metrics = overview.metrics.filter(
    ({ name, hasValues }) => hasValues || name === screen.metric,
  );
  return (
    <div class="toolbar">
      {metrics.length > 0 && (
        <select
          class="metric"
          aria-label="Metric"
          title="The metric that sorts the table and gives the flame graph its widths"
          value={screen.metric}
          onChange={({ currentTarget }) => act({ type: "metric", name: currentTarget.value })}
        >
          {metrics.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      <CommandButton command={COMMANDS.invert} pressed={screen.flame.inverted}>
        Inverted
      </CommandButton>
      {overview.hasLoopsOrLines && (
        <CommandButton command={COMMANDS.lexical} pressed={screen.flame.lexical}>
          Loops and lines
        </CommandButton>
      )}
      {overview.hasModules && (
        <select
          aria-label="Colour"
          value={screen.flame.colouring}
          onChange={({ currentTarget }) =>
            setFlame({ colouring: currentTarget.value as Colouring })
          }
        >
          <option value="name">Colour by name</option>
          <option value="module">Colour by module</option>
        </select>
      )}
      <span class="spring" />
      <Search screen={screen} />
    </div>
  );
}
