// biome-ignore-all lint/a11y/useSemanticElements: a table element can't place its rows freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and an active descendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the button inside takes the keys, and its click arrives here

import type { ColumnKey, Heading as HeadingText, Screen, Side } from "../../../pkg/callscope";
import { isSameColumn } from "../../page/columns";
import { tooltip } from "../../page/command";
import { drag } from "../../page/gestures";
import { act } from "../../page/store";
import { Icon } from "../../ui/Icon";
import { TABLE_COMMANDS } from "./commands";
import { ROOM_FOR_NODE_COUNTS } from "./fitting";

export const SIDE_NAMES: Record<Side, string> = { inclusive: "Inclusive", exclusive: "Exclusive" };

const NAME_HEADINGS = {
  "top-down": "Calling context",
  "bottom-up": "Function, and its callers",
  flat: "Module, file, function",
  inlining: "Function, and what was inlined into it",
};

export const NARROWEST = 64;
export const WIDEST = 4000;

interface HeadingProps {
  screen: Screen;
  /** The heading's column, or none for the column of names. */
  column: ColumnKey | undefined;
  text: HeadingText | undefined;
  width: number;
  /** Gets the width while the column's edge is dragged, and nothing once the core has it. */
  onPreview(width: number | undefined): void;
}

export function Heading({ screen, column, text, width, onPreview }: HeadingProps) {
  const { sort, metric } = screen;
  const measure = text?.measure ?? "";
  const isSorted = column ? isSameColumn(column, { metric, ...sort }) : !sort.side;
  const direction = sort.ascending ? "ascending" : "descending";
  const title = column ? `${column.metric} ${column.side} ${measure}` : "name";
  const limited = (wanted: number) => Math.round(Math.min(Math.max(wanted, NARROWEST), WIDEST));
  const resize = (width: number | undefined) => act({ type: "resize", column, width });
  const startResize = (event: PointerEvent) => {
    let dragged: number | undefined;
    const move = (x: number) => {
      dragged = limited(width + x);
      onPreview(dragged);
    };
    drag(event, move, () => dragged && resize(dragged).then(() => onPreview(undefined)));
  };
  const resizeByKey = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -16, ArrowRight: 16 }[event.key];
    if (!step) return;
    event.preventDefault();
    resize(limited(width + step));
  };
  return (
    <div
      role="columnheader"
      class={column ? "heading" : "heading name"}
      aria-sort={isSorted ? direction : undefined}
      onClick={() => act({ type: "sort", column })}
    >
      <button type="button" title={`Sort by ${title}`}>
        {column && (
          <span class="heading-metric">
            <b>{text?.run}</b> {text?.metric}{" "}
          </span>
        )}
        <span class="heading-side">
          {column
            ? measure
              ? `${SIDE_NAMES[column.side].slice(0, 4)}. ${measure}`
              : SIDE_NAMES[column.side]
            : NAME_HEADINGS[screen.view]}
          {isSorted && <Icon name={sort.ascending ? "up" : "down"} />}
        </span>
      </button>
      {!column && screen.hasZeroRows && (
        <button
          type="button"
          class="link zero-rows"
          title={tooltip(TABLE_COMMANDS.zeroRows)}
          onClick={(event) => {
            event.stopPropagation();
            TABLE_COMMANDS.zeroRows.run();
          }}
        >
          {screen.hidesZeroRows ? "Show" : "Hide"}{" "}
          {width < ROOM_FOR_NODE_COUNTS ? "zeros" : "rows of zeros"}
        </button>
      )}
      {!column && screen.view === "inlining" && width >= ROOM_FOR_NODE_COUNTS && (
        <span
          class="node-counts"
          title="Nodes in all contexts: the function with its loops and lines, and those with the inlined code"
        >
          <span>Nodes</span>
          <span>With inlined</span>
        </span>
      )}
      <hr
        class="resizer"
        tabIndex={0}
        title="Resize"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemax={WIDEST}
        onPointerDown={startResize}
        onKeyDown={resizeByKey}
        onClick={(event) => event.stopPropagation()}
        onDblClick={() => resize(undefined)}
      />
    </div>
  );
}
