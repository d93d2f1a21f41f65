/** Maps between a table's lines and its scrollbar. */

export const LINE_HEIGHT = 22;
const HEADING_HEIGHT = 38;
/** Firefox lays out nothing taller than 17.8 million pixels, so a longer table is scaled. */
const TALLEST = 12_000_000;

export interface Scrolling {
  /** The height of the element that holds the lines, in pixels. */
  height: number;
  /** The height of that element's visible part. */
  room: number;
  /** Pixels of table for each pixel of scrolling. */
  scale: number;
}

export function scrolling(lineCount: number, viewportHeight: number): Scrolling {
  const [whole, room] = [lineCount * LINE_HEIGHT, Math.max(viewportHeight - HEADING_HEIGHT, 0)];
  const height = Math.min(whole, TALLEST);
  return { height, room, scale: whole > height ? (whole - room) / (height - room) : 1 };
}

/** The scroll position that puts `line` at `share` of the visible height. */
export function scrollTopAround(line: number, share: number, { room, scale }: Scrolling): number {
  return (line * LINE_HEIGHT - room * share) / scale;
}

/**
 * The scroll position that shows `line`. A line that is far away is put near the middle, so that
 * its surroundings show too.
 */
export function scrollTopFor(line: number, scrollTop: number, scroll: Scrolling): number {
  const { room, scale } = scroll;
  const [top, seen] = [line * LINE_HEIGHT, scrollTop * scale];
  const [above, below] = [seen - top, top + LINE_HEIGHT - seen - room];
  if (Math.max(above, below) > 2 * LINE_HEIGHT) return scrollTopAround(line, 0.6, scroll);
  if (above > 0) return Math.floor(top / scale);
  return below > 0 ? Math.ceil((seen + below) / scale) : scrollTop;
}
