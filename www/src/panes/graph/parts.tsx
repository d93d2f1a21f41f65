import type { GraphSettings } from "../../../pkg/callscope";
import { type Command, fieldEntry, paletteEntry } from "../../page/command";
import { act, type ViewProps } from "../../page/store";

export { CallGraphPane as View } from "./CallGraphPane";

const SIZES = [10, 20, 30, 50, 100, 200];

export function Tools({ screen: { graph } }: ViewProps) {
  const change = (part: Partial<GraphSettings>) =>
    act({ type: "graph", settings: { ...graph, ...part } });
  return (
    <>
      <span class="segments">
        {[false, true].map((aroundSelection) => (
          <button
            type="button"
            class="tool"
            key={aroundSelection}
            aria-pressed={graph.aroundSelection === aroundSelection}
            onClick={() => change({ aroundSelection })}
          >
            {aroundSelection ? "Around the selection" : "Costliest"}
          </button>
        ))}
      </span>
      <select
        aria-label="Functions in the graph"
        value={graph.size}
        onChange={({ currentTarget }) => change({ size: Number(currentTarget.value) })}
      >
        {SIZES.map((size) => (
          <option key={size} value={size}>
            {size} functions
          </option>
        ))}
      </select>
    </>
  );
}

export function paletteEntries({ screen: { graph } }: ViewProps): Command[] {
  const show = async (aroundSelection: boolean) => {
    await act({ type: "graph", settings: { ...graph, aroundSelection } });
    await act({ type: "pane", pane: "graph" });
  };
  return [
    paletteEntry("Call graph: the costliest functions", () => show(false)),
    paletteEntry("Call graph: around the selection", () => show(true)),
    fieldEntry(
      "Call graph: number of functions",
      () => show(graph.aroundSelection),
      "[aria-label='Functions in the graph']",
    ),
  ];
}
