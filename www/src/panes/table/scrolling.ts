/** Maps between a table's lines and its scrollbar. */

export const LINE_HEIGHT = 22;
const HEADING_HEIGHT = 38;
/** Firefox lays out nothing taller than 17.8 million pixels, so a longer table is scaled. */
const TALLEST = 12_000_000;

export interface Scrolling {
  /** Of the element that holds the lines. */
  height: number;
  /** The part of it that can be seen. */
  room: number;
  /** Pixels of table for each pixel of scrolling. */
  scale: number;
}

export function scrolling(lineCount: number, viewportHeight: number): Scrolling {
  const [whole, room] = [lineCount * LINE_HEIGHT, Math.max(viewportHeight - HEADING_HEIGHT, 0)];
  const height = Math.min(whole, TALLEST);
  return { height, room, scale: whole > height ? (whole - room) / (height - room) : 1 };
}

/** Where to scroll to have `line` at this share of the room. */
export function scrollTopAround(line: number, share: number, { room, scale }: Scrolling): number {
  return (line * LINE_HEIGHT - room * share) / scale;
}

/** Where to scroll to see `line`. After a jump, it is put where its surroundings show too. */
export function scrollTopFor(line: number, scrollTop: number, scroll: Scrolling): number {
  const { room, scale } = scroll;
  const [top, seen] = [line * LINE_HEIGHT, scrollTop * scale];
  const [above, below] = [seen - top, top + LINE_HEIGHT - seen - room];
  if (Math.max(above, below) > 2 * LINE_HEIGHT) return scrollTopAround(line, 0.6, scroll);
  if (above > 0) return Math.floor(top / scale);
  return below > 0 ? Math.ceil((seen + below) / scale) : scrollTop;
}
