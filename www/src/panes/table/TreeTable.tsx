// biome-ignore-all lint/a11y/useSemanticElements: a table element can't place its rows freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and an active descendant

/** The tree table. It asks the core for the lines on screen, and draws no others. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Action, Heading as HeadingText, Line } from "../../../pkg/callscope";
import { useAnswerAhead } from "../../page/answers-ahead";
import { focusUnasked } from "../../page/frame";
import { useAnswer, useSize } from "../../page/hooks";
import { fontOfSize } from "../../page/names";
import { hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { act, selectionMoves } from "../../page/store";
import { openRowMenu } from "../../ui/RowMenu";
import { scrolledWidth, useColumnsInView } from "./columns-in-view";
import { Heading, NARROWEST, WIDEST } from "./Heading";
import { LINE_HEIGHT, scrolling, scrollTopAround, scrollTopFor } from "./scrolling";
import { ROOM_FOR_MARGIN, TableRow } from "./TableRow";

/** Lines are fetched in blocks of this many, with a spare block above and below, for scrolling. */
const SPARE_LINES = 4;
const COLUMN_WIDTH = 136;
const WIDTH_WITHOUT_PERCENT = 118;
/** A heading of up to this many letters fits in `WIDTH_WITHOUT_PERCENT`. */
const LETTERS_WITHOUT_PERCENT = 19;
const WIDTH_IF_CRAMPED = 92;
const WIDTH_WITH_STACK = 260;
const LEAST_NAME_WIDTH = 380;
const INDENT = 12;

const LINES = { method: "lines", suitsPreview: true } as const;

export function TreeTable({ opened: { core }, screen }: ViewProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const viewport = useSize(scroller);
  const font = useMemo(() => fontOfSize(13), []);
  const [scrollTop, setScrollTop] = useState(0);
  const [preview, setPreview] = useState<{ column: number; width: number | undefined }>();

  const scroll = scrolling(screen.lineCount, viewport.height);
  const seenFrom = Math.min(scrollTop, Math.max(scroll.height - scroll.room, 0)) * scroll.scale;
  const first = Math.max(Math.floor(seenFrom / LINE_HEIGHT / SPARE_LINES) - 1, 0) * SPARE_LINES;
  const count = Math.ceil(scroll.room / LINE_HEIGHT) + 3 * SPARE_LINES;
  const ahead = useAnswerAhead(screen, { method: "lines", args: [first, count] }, () => true);
  const fetched = useAnswer(
    () => core.ask(LINES, first, count).then((lines) => ({ first, lines, screen })),
    [screen, first, count],
    useMemo(() => ahead && { first, lines: ahead, screen }, [ahead]),
  );
  // Until new lines arrive, the headings stay those of the old ones.
  const shown = fetched?.screen ?? screen;

  const scrollTo = (top: number) => {
    scroller.current?.scrollTo({ top });
    setScrollTop(scroller.current?.scrollTop ?? 0);
  };
  useLayoutEffect(() => scrollTo(0), [screen.view, JSON.stringify(screen.sort)]);
  useLayoutEffect(() => {
    const [line, current] = [screen.selectedLine, scroller.current?.scrollTop ?? 0];
    if (line === undefined || scroll.room === 0) return;
    // A finding's row is shown with its callers: above it in the top-down view, and else below.
    const share = screen.view === "top-down" ? 0.6 : 0.3;
    scrollTo(
      screen.finding ? scrollTopAround(line, share, scroll) : scrollTopFor(line, current, scroll),
    );
  }, [selectionMoves.value, scroll.room > 0]);
  useLayoutEffect(() => focusUnasked(scroller.current), []);
  useLayoutEffect(() => {
    if (fetched) hasDrawn("table");
  }, [fetched]);

  const widthOf = (column: number, stored: number | undefined, usual: number) => {
    const dragged = preview?.column === column ? preview.width : undefined;
    return Math.min(Math.max(dragged ?? stored ?? usual, NARROWEST), WIDEST);
  };
  const widths = shown.columns.map(({ width }, column) =>
    widthOf(column, width, usualWidth(shown.headings[column], viewport.width)),
  );
  const valuesWidth = widths.reduce((sum, width) => sum + width, 0);
  const leastNameWidth = Math.min(
    LEAST_NAME_WIDTH,
    Math.max(viewport.width - Math.max(0, ...widths), viewport.width * 0.6),
  );
  const nameWidth = widthOf(
    -1,
    // A width from a link was set in another window, and must not cover all columns here.
    shown.nameWidth &&
      Math.min(shown.nameWidth, Math.max(viewport.width - NARROWEST, leastNameWidth)),
    Math.max(viewport.width - valuesWidth, leastNameWidth),
  );
  const room = viewport.width - nameWidth;
  useColumnsInView(scroller, shown, widths, room);
  const keyOf = useRowKeys(fetched?.first ?? 0, fetched?.lines.length ?? 0);
  const indentOf = indentation(fetched?.lines ?? [], nameWidth);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== scroller.current || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.max(Math.floor(scroll.room / LINE_HEIGHT) - 1, 1);
    const selected = fetched?.lines[(screen.selectedLine ?? -1) - fetched.first];
    const actions: Record<string, Action | undefined> = {
      ArrowUp: { type: "move", lines: -1 },
      ArrowDown: { type: "move", lines: 1 },
      PageUp: { type: "move", lines: -page },
      PageDown: { type: "move", lines: page },
      Home: { type: "move", lines: -screen.lineCount },
      End: { type: "move", lines: screen.lineCount },
      ArrowLeft: { type: "outward" },
      ArrowRight: { type: "inward" },
      Enter: { type: "zoomToSelection", shape: screen.view },
      " ": selected && {
        type: "toggle",
        shape: shown.view,
        row: selected.row,
        generation: selected.generation,
      },
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    act(action);
  };

  const template = [nameWidth, ...widths].map((width) => `${width}px`).join(" ");
  const heading = (column: number) => (
    <Heading
      key={column}
      screen={shown}
      column={shown.columns[column]?.key}
      text={shown.headings[column]}
      width={widths[column] ?? nameWidth}
      onPreview={(width) => setPreview({ column, width })}
    />
  );
  return (
    <div
      ref={scroller}
      id="table"
      class="table"
      role="treegrid"
      tabIndex={0}
      aria-labelledby={`tab-${screen.view}`}
      aria-rowcount={shown.lineCount + 1}
      aria-activedescendant={
        shown.selectedLine === undefined ? undefined : `line-${shown.selectedLine}`
      }
      style={{ "--columns": template, "--width": `${nameWidth + scrolledWidth(widths, room)}px` }}
      onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.target === scroller.current && openRowMenu(event)}
    >
      <div role="row" class="headings" aria-rowindex={1}>
        {[-1, ...widths.keys()].map(heading)}
      </div>
      <div role="rowgroup" class="rows" style={{ height: `${scroll.height}px` }}>
        {fetched?.lines.map((line, offset) => {
          const index = fetched.first + offset;
          return (
            <TableRow
              key={keyOf(index)}
              line={line}
              view={shown.view}
              index={index}
              top={Math.round(index * LINE_HEIGHT - seenFrom + seenFrom / scroll.scale)}
              indent={indentOf(line)}
              nameWidth={nameWidth}
              widths={widths}
              font={font}
              isSelected={index === shown.selectedLine}
            />
          );
        })}
      </div>
    </div>
  );
}

function usualWidth(text: HeadingText | undefined, tableWidth: number): number {
  if (tableWidth < LEAST_NAME_WIDTH + COLUMN_WIDTH && !text?.parts.length) {
    return text?.measure || text?.hasInterval ? WIDTH_WITHOUT_PERCENT : WIDTH_IF_CRAMPED;
  }
  if (text?.parts.length) return WIDTH_WITH_STACK;
  const isLong = `${text?.run ?? ""} ${text?.metric}`.length > LETTERS_WITHOUT_PERCENT;
  const margin = text?.hasInterval ? ROOM_FOR_MARGIN : 0;
  return margin + (text?.hasPercent || isLong ? COLUMN_WIDTH : WIDTH_WITHOUT_PERCENT);
}

/**
 * Keys by which a row that scrolls in reuses the elements of one that scrolls out. After a jump,
 * all elements are reused in place.
 */
function useRowKeys(first: number, count: number): (index: number) => number {
  const last = useRef({ first, firstKey: 0 }).current;
  const scrolled = Math.abs(first - last.first) < count ? first - last.first : 0;
  Object.assign(last, { first, firstKey: (last.firstKey + scrolled + count) % (count || 1) });
  return (index) => (last.firstKey + index - first) % count;
}

/**
 * Deep rows would leave no room for their names. So all rows on screen first move left together,
 * and then the step between levels shrinks.
 */
function indentation(lines: Line[], nameWidth: number): (line: Line) => number {
  const depths = lines.map(({ depth }) => depth);
  const [shallowest, deepest] = [Math.min(...depths), Math.max(...depths)];
  const room = Math.max(nameWidth - 340, nameWidth * 0.15);
  const skipped = Math.min(shallowest, Math.max(Math.ceil((deepest - room / INDENT) / 8) * 8, 0));
  const step = Math.min(INDENT, room / Math.max(deepest - skipped, 1));
  return ({ depth }) => Math.round((depth - skipped) * step);
}
