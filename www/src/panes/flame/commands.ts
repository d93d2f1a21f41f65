import type { FlameSettings } from "../../../pkg/callscope";
import { command, element, withScreen } from "../../page/command";
import { act, screen } from "../../page/store";

export function setFlame(change: Partial<FlameSettings>): void {
  if (screen.value) act({ type: "flame", settings: { ...screen.value.flame, ...change } });
}

export const FLAME_COMMANDS = {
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
};
