import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Screen } from "../../../pkg/callscope";
import { isSameColumn } from "../../page/columns";

/** For each column, whether it was just added, or else sorts the rows of a new set of columns. */
function wantedColumns(before: Screen | undefined, { columns, metric, sort }: Screen): boolean[] {
  const isNew = columns.map(
    ({ key }) => !before?.columns.some((old) => isSameColumn(old.key, key)),
  );
  const keptCount = isNew.filter((own) => !own).length;
  if (keptCount === before?.columns.length && isNew.includes(true)) return isNew;
  const hasChanged = isNew.includes(true) || metric !== before?.metric;
  return columns.map(({ key }) => hasChanged && isSameColumn(key, { metric, ...sort }));
}

function edgesOf(widths: number[]): number[] {
  const edges = [0];
  for (const width of widths) edges.push((edges.at(-1) ?? 0) + width);
  return edges;
}

/**
 * The columns' width, with enough after them that scrolling ends on an edge. A number whose first
 * digits lie under the names would read as another.
 */
export function scrolledWidth(widths: number[], room: number): number {
  const edges = edgesOf(widths);
  const all = edges.pop() ?? 0;
  return all <= room ? all : Math.max(all, (edges.find((edge) => edge >= all - room) ?? 0) + room);
}

/** Scrolls sideways to the columns that matter now. `room` is the width that the names leave them. */
export function useColumnsInView(
  scroller: RefObject<HTMLElement | null>,
  screen: Screen,
  widths: number[],
  room: number,
): void {
  const last = useRef<Screen>(undefined);
  useLayoutEffect(() => {
    const table = scroller.current;
    if (!table || room <= 0) return;
    const isWanted = wantedColumns(last.current, screen);
    last.current = screen;
    if (!isWanted.includes(true)) return;
    const edges = edgesOf(widths);
    const [left = 0, right = 0] = [isWanted.indexOf(true), isWanted.lastIndexOf(true) + 1].map(
      (column) => edges[column],
    );
    const least = Math.min(Math.max(table.scrollLeft, right - room), left);
    table.scrollLeft = edges.find((edge) => edge >= least) ?? left;
  }, [screen, room > 0]);
}
