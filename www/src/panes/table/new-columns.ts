import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Screen } from "../../../pkg/callscope";
import { isSameColumn } from "../../page/columns";

/**
 * Scrolls sideways to the columns that were just added, or else to those of a new leading metric.
 * `room` is the width that the names leave to the columns.
 */
export function useNewColumnsInView(
  scroller: RefObject<HTMLElement | null>,
  screen: Screen,
  widths: number[],
  room: number,
): void {
  const last = useRef(screen);
  useLayoutEffect(() => {
    const [before, table] = [last.current, scroller.current];
    last.current = screen;
    const isNew = screen.columns.map(
      ({ key }) => !before.columns.some((old) => isSameColumn(old.key, key)),
    );
    const isLeading = screen.columns.map(
      ({ key }) => key.metric === screen.metric && key.metric !== before.metric,
    );
    const isWanted = isNew.includes(true) ? isNew : isLeading;
    if (!table || !isWanted.includes(true)) return;
    const edge = (column: number) => widths.slice(0, column).reduce((sum, own) => sum + own, 0);
    const [left, right] = [edge(isWanted.indexOf(true)), edge(isWanted.lastIndexOf(true) + 1)];
    table.scrollLeft = Math.min(Math.max(table.scrollLeft, right - room), left);
  }, [screen]);
}
