/** The boxes of a flame graph, and how to find one's way among them. */

import type { Caption, Picture } from "../../../pkg/callscope";

export const LEVEL_HEIGHT = 19;

export interface Box {
  row: number;
  /** The tree that `row` is an id in. The core may have built another since. */
  generation: number;
  level: number;
  /** `left` and `width` are fractions of the graph's width. */
  left: number;
  width: number;
  caption: Caption;
  /** The box's value from -1 to 1, or NaN, if a column gives the colours. */
  shade: number | undefined;
  isSelected: boolean;
  isMatch: boolean;
  isAboveZoom: boolean;
}

export function boxesOf({ boxes, extents, captions, shades, generation }: Picture): Box[] {
  return Array.from({ length: extents.length / 2 }, (_, index) => {
    const [row = 0, level = 0, caption = 0, flags = 0] = boxes.subarray(4 * index, 4 * index + 4);
    return {
      row,
      generation,
      level,
      left: extents[2 * index] ?? 0,
      width: extents[2 * index + 1] ?? 0,
      caption: captions[caption] as Caption,
      shade: shades[index],
      isSelected: (flags & 1) !== 0,
      isMatch: (flags & 2) !== 0,
      isAboveZoom: (flags & 4) !== 0,
    };
  });
}

export function boxAt(boxes: Box[], level: number, x: number): Box | undefined {
  return boxes.find((box) => box.level === level && box.left <= x && x < box.left + box.width);
}

/** The box that an arrow key leads to from `from`. */
export function neighbour(boxes: Box[], from: Box, key: string): Box | undefined {
  const level = boxes.filter((box) => box.level === from.level).sort((a, b) => a.left - b.left);
  const position = level.indexOf(from);
  switch (key) {
    case "ArrowLeft":
      return level[position - 1];
    case "ArrowRight":
      return level[position + 1];
    case "ArrowUp":
      return boxAt(boxes, from.level - 1, from.left + from.width / 2);
    case "ArrowDown":
      return boxAt(boxes, from.level + 1, from.left + 1e-6);
    default:
      return undefined;
  }
}
