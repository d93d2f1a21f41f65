import type { View } from "../../../pkg/callscope";
import { alsoCalled, type Command, command, element } from "../../page/command";
import { act } from "../../page/store";

export const TABLE_COMMANDS = {
  topDown: alsoCalled(
    "callees calling context tree",
    command("Views", "Top-down", ["1"], () => act({ type: "view", view: "top-down" })),
  ),
  bottomUp: alsoCalled(
    "callers self exclusive",
    command("Views", "Bottom-up", ["2"], () => act({ type: "view", view: "bottom-up" })),
  ),
  flat: alsoCalled(
    "files modules functions",
    command("Views", "Flat", ["3"], () => act({ type: "view", view: "flat" })),
  ),
  inlining: command("Views", "Inlining", ["4"], () => act({ type: "view", view: "inlining" })),
  sort: command("Views", "Sort by exclusive or inclusive cost", ["s"], () =>
    act({ type: "sortOtherSide" }),
  ),
  columns: command("Views", "Choose columns", ["c"], () => element("columns")?.click()),
  zeroRows: alsoCalled(
    "empty zeros",
    command("Views", "Show or hide the rows that are zero", ["Shift+H"], () =>
      act({ type: "zeroRows" }),
    ),
  ),
  depth: command("Views", "Expand to a depth", ["d"], () => element("depth")?.click()),
  flatten: command("Views", "Flatten the flat view", ["f"], () => act({ type: "flatten" })),
  unflatten: command("Views", "Unflatten it", ["Shift+F"], () => act({ type: "unflatten" })),
};

export const VIEW_TABS: [View, Command][] = [
  ["top-down", TABLE_COMMANDS.topDown],
  ["bottom-up", TABLE_COMMANDS.bottomUp],
  ["flat", TABLE_COMMANDS.flat],
  ["inlining", TABLE_COMMANDS.inlining],
];

const ALL_LEVELS = 2 ** 32 - 1;
const DEPTHS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30];

function depthCommand(depth: number): Command {
  const label =
    { 1: "1 level (collapse all)", [ALL_LEVELS]: "All levels" }[depth] ?? `${depth} levels`;
  return { label, keys: [], group: "Rows", run: () => act({ type: "expandToDepth", depth }) };
}

export const DEPTH_COMMANDS = [...DEPTHS, ALL_LEVELS].map(depthCommand);
