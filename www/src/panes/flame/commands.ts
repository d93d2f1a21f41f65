import type { FlameSettings, Patch } from "../../../pkg/callscope";
import { alsoCalled, command, element } from "../../page/command";
import { act } from "../../page/store";

export function setFlame(patch: Patch<FlameSettings>): void {
  act({ type: "patchFlame", patch });
}

export const FLAME_COMMANDS = {
  switchPane: command("Flame graph", "Go between graph and table", ["g"], () =>
    element(document.activeElement === element("flame") ? "table" : "flame")?.focus(),
  ),
  invert: alsoCalled(
    "reverse callers",
    command("Flame graph", "Invert", ["i"], () => setFlame({ inverted: "flip" })),
  ),
  lexical: command("Flame graph", "Show loops and lines", ["l"], () =>
    setFlame({ lexical: "flip" }),
  ),
  bothRuns: command(
    "Flame graph",
    "Add the baseline to the widths, to see what is gone",
    ["b"],
    () => setFlame({ bothRuns: "flip" }),
  ),
};
