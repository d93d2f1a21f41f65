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
    const edge = (column: number) => widths.slice(0, column).reduce((sum, own) => sum + own, 0);
    const [left, right] = [edge(isWanted.indexOf(true)), edge(isWanted.lastIndexOf(true) + 1)];
    table.scrollLeft = Math.min(Math.max(table.scrollLeft, right - room), left);
  }, [screen, room > 0]);
}
