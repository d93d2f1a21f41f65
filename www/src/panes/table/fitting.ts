/** Decides what fits into a row's first cell. The name is the last thing to go. */

import type { Line } from "../../../pkg/callscope";
import { fitted, textWidth } from "../../page/names";

/** The pixels that the expand arrow, the icon and their padding take from a name. */
const NAME_MARGINS = 50;
const BADGE = 56;
const NODE_COUNTS = 168;
/** Counts and sparklines stand in a column, so they go in all rows at once: below these widths. */
export const ROOM_FOR_NODE_COUNTS = 380;
const ROOM_FOR_SKETCH = 360;

export function fitRow(line: Line, cellWidth: number, indent: number, font: string) {
  const warnings = [line.apart, line.incomplete, line.change].filter(Boolean).length;
  const hasCounts = line.nodeCounts && cellWidth >= ROOM_FOR_NODE_COUNTS;
  let room = cellWidth - indent - NAME_MARGINS - warnings * BADGE - (hasCounts ? NODE_COUNTS : 0);
  const shortest = fitted(line, 0, font).width;
  const takes = (width: number) => {
    const fits = room - width >= shortest;
    if (fits) room -= width;
    return fits;
  };
  const hasSketch = line.sketch.length > 0 && cellWidth >= ROOM_FOR_SKETCH && takes(BADGE);
  const hasCallLine = !!line.callLine && takes(textWidth(String(line.callLine), font) + 12);
  const hasInlinedBadge = line.kind === "inlined" && takes(BADGE);
  const name = fitted(line, room, font);
  const hasPlace = name.width + textWidth(line.place, font) + 12 < room;
  return { name, hasCallLine, hasInlinedBadge, hasSketch, hasPlace };
}
