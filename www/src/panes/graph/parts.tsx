import type { GraphSettings, Patch } from "../../../pkg/callscope";
import { type Command, fieldEntry, paletteEntry } from "../../page/command";
import { act, type ViewProps } from "../../page/store";

export { CallGraphPane as View } from "./CallGraphPane";

const SIZES = [10, 20, 30, 50, 100, 200];

const change = (patch: Patch<GraphSettings>) => act({ type: "patchGraph", patch });

export function Tools({ screen: { graph } }: ViewProps) {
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

export function paletteEntries(): Command[] {
  const show = () => act({ type: "pane", pane: "graph" });
  const showAs = (aroundSelection: boolean) => change({ aroundSelection }).then(show);
  return [
    paletteEntry("Call graph: the costliest functions", () => showAs(false)),
    paletteEntry("Call graph: around the selection", () => showAs(true)),
    fieldEntry("Call graph: number of functions", show, "[aria-label='Functions in the graph']"),
  ];
}
