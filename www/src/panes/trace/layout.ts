/** Where the parts of the trace are on its canvas, in CSS pixels, and what is at a point. */

import type { TracePicture } from "../../../pkg/callscope";
import type { Point } from "../../ui/controls";
import { at, shareOf, type Viewport } from "./viewport";

export interface Band {
  top: number;
  height: number;
}

export interface Layout {
  /** All bands share the time axis. The labels are to its left. */
  left: number;
  width: number;
  bands: [lines: Band, stacks: Band, shares: Band];
}

const AXIS = 20;
const GAP = 8;

export function layOut(width: number, height: number): Layout {
  const left = width > 800 ? 164 : width > 500 ? 136 : 92;
  const room = Math.max(height - AXIS - 2 * GAP - 2, 3);
  const [stacks, shares] = [Math.round(room * 0.25), Math.round(room * 0.13)];
  const lines = room - stacks - shares;
  return {
    left,
    width: Math.max(width - left - GAP, 1),
    bands: [
      { top: AXIS, height: lines },
      { top: AXIS + lines + GAP, height: stacks },
      { top: AXIS + lines + stacks + 2 * GAP, height: shares },
    ],
  };
}

export interface Hit {
  band: number;
  time: number;
  /** The row in the band's raster. */
  row: number;
  /** The number of the cell's caption, which is the cell without its lowest bit. */
  number: number | undefined;
}

export function hit(
  picture: TracePicture,
  viewport: Viewport,
  layout: Layout,
  { x, y }: Point,
): Hit | undefined {
  const band = layout.bands.findIndex(({ top, height }) => top <= y && y < top + height);
  const [{ top = 0, height = 1 } = {}, raster] = [layout.bands[band], picture.rasters[band]];
  const [across, down] = [(x - layout.left) / layout.width, (y - top) / height];
  if (!raster || across < 0 || across >= 1) return undefined;
  // A pixel shows the time at its middle.
  const time = at(viewport.range, (Math.floor(across * layout.width) + 0.5) / layout.width);
  const column = Math.floor(shareOf(picture.range, time) * raster.width);
  const row =
    band === 0
      ? picture.rows.findLastIndex(({ lane }) => lane <= at(viewport.lanes, down))
      : Math.floor((down * raster.cells.length) / raster.width);
  const cell =
    column >= 0 && column < raster.width ? raster.cells[row * raster.width + column] : undefined;
  return { band, time, row, number: cell === undefined ? undefined : cell >> 1 };
}
