// biome-ignore-all lint/a11y/useSemanticElements: a table element can't place its rows freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and an active descendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys

import type { Line, View } from "../../../pkg/callscope";
import { act } from "../../page/store";
import { APART, INCOMPLETE, kindName } from "../../ui/details";
import { Icon } from "../../ui/Icon";
import { openRowMenu } from "../../ui/RowMenu";
import { fitRow, ROOM_FOR_NODE_COUNTS } from "./fitting";
import { Stack } from "./Stack";

const ROOM_FOR_PERCENT = 120;
export const ROOM_FOR_MARGIN = 46;

interface RowProps {
  line: Line;
  view: View;
  index: number;
  top: number;
  indent: number;
  nameWidth: number;
  widths: number[];
  font: string;
  isSelected: boolean;
}

export function TableRow({
  line,
  view,
  index,
  top,
  indent,
  nameWidth,
  widths,
  font,
  isSelected,
}: RowProps) {
  const { row, generation, kind } = line;
  const { name, hasCallLine, hasInlinedBadge, hasSketch, hasPlace } = fitRow(
    line,
    nameWidth,
    indent,
    font,
  );
  const callLine = hasCallLine && line.callLine;
  const select = () => act({ type: "select", shape: view, row, generation });
  const toggle = (event: MouseEvent) => {
    event.stopPropagation();
    act({ type: "toggle", shape: view, row, generation });
  };
  return (
    <div
      role="row"
      id={`line-${index}`}
      class={`row kind-${kind}${line.matched ? " matched" : ""}`}
      style={{ top: `${top}px` }}
      aria-rowindex={index + 2}
      aria-level={line.depth + 1}
      aria-expanded={line.open}
      aria-selected={isSelected}
      onClick={select}
      onDblClick={toggle}
      onContextMenu={(event) => {
        select();
        openRowMenu(event);
      }}
    >
      <div
        role="gridcell"
        class="name"
        style={{ paddingLeft: `${indent}px` }}
        title={`${kindName(kind)}: ${line.name}`}
      >
        <span
          class={line.open ? "twisty open" : "twisty"}
          aria-hidden="true"
          onClick={toggle}
          onDblClick={(event) => event.stopPropagation()}
        >
          {line.open !== undefined && <Icon name="chevron" />}
        </span>
        <Icon name={kind} />
        <span class="label">{name.text}</span>
        {callLine && (
          <span
            class="call-line"
            title={
              view === "bottom-up"
                ? `Makes the call at line ${callLine}`
                : `Called at line ${callLine}`
            }
          >
            {callLine}
          </span>
        )}
        {hasInlinedBadge && <span class="badge">inlined</span>}
        {line.apart && (
          <span class="badge caution" title={APART}>
            apart
          </span>
        )}
        {line.incomplete && (
          <span class="badge caution" title={INCOMPLETE}>
            partial
          </span>
        )}
        {line.change && <span class={`badge ${line.change}`}>{line.change}</span>}
        {line.notes.length > 0 && (
          <span class="badge note" title={line.notes.join("\n\n")}>
            note
          </span>
        )}
        {hasPlace && <span class="place">{line.place}</span>}
        {line.nodeCounts && nameWidth >= ROOM_FOR_NODE_COUNTS ? (
          <span class="node-counts">
            {line.nodeCounts.map((count, column) => (
              <span key={column}>{count.toLocaleString("en")}</span>
            ))}
          </span>
        ) : (
          hasSketch && <Sparkline heights={line.sketch} />
        )}
      </div>
      {line.cells.map((cell, column) => (
        <div
          role="gridcell"
          key={column}
          class={`cell ${cell.text === "0" || cell.pending || cell.noise ? "zero" : ["less", "", "more"][cell.sign + 1]}${cell.parts.length > 0 ? " stacked" : ""}`}
          title={`${cell.exact}\n${cell.remark}`.trim()}
          style={{ backgroundSize: `${cell.parts.length > 0 ? 0 : 100 * cell.bar}% 16px` }}
        >
          {cell.parts.length > 0 && <Stack shares={cell.parts} />}
          {cell.parts.length > 0 ? <span class="value">{cell.text}</span> : cell.text}{" "}
          {cell.margin && <span class="margin">{cell.margin}</span>}
          {(widths[column] ?? 0) >= ROOM_FOR_PERCENT + (cell.margin ? ROOM_FOR_MARGIN : 0) && (
            <span class="percent">{cell.percent}</span>
          )}
        </div>
      ))}
    </div>
  );
}

/** A tiny plot of the row's cost over the sources. */
function Sparkline({ heights }: { heights: number[] }) {
  return (
    <svg
      class="sketch"
      viewBox={`0 0 ${heights.length} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={`M0 1${heights.map((height) => `V${(1 - height).toFixed(2)}h1`).join("")}V1z`} />
    </svg>
  );
}
