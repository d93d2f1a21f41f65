/** Draws a trace. A picture of another frame is stretched, until the core has the right one. */

import type { Raster } from "../../../pkg/callscope";
import { boxLabel, fontOfSize, textWidth } from "../../page/names";
import { ticks } from "./axis";
import { hatching, isFunction, type Palette, styled } from "./cell-colours";
import type { Band, Layout } from "./layout";
import { type Frame, type Interval, shareOf } from "./viewport";

export interface Scene {
  palette: Palette;
  frame: Frame;
  layout: Layout;
}

type Pen = CanvasRenderingContext2D;

const TEXT_HEIGHT = 11;
const NARROWEST_LABEL = 36;

/** Sizes the canvas, and returns a pen that counts in CSS pixels. */
export function penFor(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  ratio = devicePixelRatio,
): Pen | null {
  [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
  const pen = canvas.getContext("2d");
  if (!pen) return null;
  pen.scale(ratio, ratio);
  Object.assign(pen, {
    font: fontOfSize(TEXT_HEIGHT),
    textBaseline: "middle",
    imageSmoothingEnabled: false,
    fillStyle: styled("page"),
  });
  pen.fillRect(0, 0, width, height);
  return pen;
}

function xOf({ layout, frame }: Scene, time: number): number {
  return layout.left + shareOf(frame.range, time) * layout.width;
}

function yOf({ layout, frame }: Scene, lane: number): number {
  return layout.bands[0].top + Math.round(shareOf(frame.lanes, lane) * layout.bands[0].height);
}

export function paint(pen: Pen, scene: Scene): void {
  const { layout, palette } = scene;
  const { rows, window, rasters, depth, firstLevel, crosshair, excerpt } = palette.picture;
  const [lines, stacks, shares] = layout.bands;
  const evenly = ({ top, height }: Band, count: number) =>
    Array.from({ length: count + 1 }, (_, row) => top + Math.round((row * height) / count));
  const laneEdges = [...rows.map(({ lane }) => lane), window[1]].map((lane) => yOf(scene, lane));
  const levelEdges = evenly(stacks, rasters[1].cells.length / rasters[1].width || 1);

  paintAxis(pen, scene);
  paintLabels(pen, scene, laneEdges);
  inBand(pen, layout, lines, () => {
    paintRows(pen, scene, rasters[0], laneEdges);
    if (excerpt)
      outline(
        pen,
        excerpt[1].map((time) => xOf(scene, time)),
        excerpt[0].map((lane) => yOf(scene, lane)),
      );
  });
  inBand(pen, layout, stacks, () => paintRows(pen, scene, rasters[1], levelEdges));
  inBand(pen, layout, shares, () =>
    paintRows(pen, scene, rasters[2], evenly(shares, rasters[2].cells.length / rasters[2].width)),
  );

  const [top, bottom] = levelEdges.slice(
    Math.min(depth - firstLevel, levelEdges.length - 2),
  ) as Interval;
  pen.fillStyle = styled("accent");
  pen.fillRect(layout.left - 5, top, 3, Math.max(bottom - top, 2));
  const x = crosshair && Math.round(xOf(scene, crosshair.time));
  if (!crosshair || !x || x < layout.left || x > layout.left + layout.width) return;
  pen.fillStyle = styled("text");
  pen.fillRect(x, lines.top, 1, shares.top + shares.height - lines.top);
  inBand(pen, layout, lines, () => {
    const y = Math.floor((yOf(scene, crosshair.lane) + yOf(scene, crosshair.lane + 1)) / 2);
    pen.fillRect(x - 9, y, 19, 1);
    pen.strokeStyle = styled("text");
    pen.strokeRect(x - 3.5, y - 3.5, 8, 8);
  });
}

export function outline(
  pen: Pen,
  [left = 0, right = 0]: number[],
  [top = 0, bottom = 0]: number[],
): void {
  Object.assign(pen, { strokeStyle: styled("accent"), lineWidth: 2 });
  pen.strokeRect(left + 1, top + 1, Math.max(right - left - 2, 1), Math.max(bottom - top - 2, 1));
}

function inBand(pen: Pen, { left, width }: Layout, { top, height }: Band, draw: () => void): void {
  pen.save();
  pen.beginPath();
  pen.rect(left, top, width, height);
  pen.clip();
  draw();
  pen.restore();
  pen.strokeStyle = styled("line");
  pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
}

function paintRows(pen: Pen, scene: Scene, raster: Raster, edges: number[]): void {
  const { palette, layout } = scene;
  const image = palette.image(raster);
  if (!image) return;
  // Only the columns in sight: a browser draws nothing of an image that is stretched far beyond it.
  const [from, to] = palette.picture.range.map((time) => xOf(scene, time)) as Interval;
  const step = (to - from) / raster.width;
  const first = Math.max(Math.floor((layout.left - from) / step), 0);
  const end = Math.min(Math.ceil((layout.left + layout.width - from) / step), raster.width);
  const [left, width, hatch] = [from + first * step, (end - first) * step, hatching(pen)];
  const [ink, muted, font] = [styled("text"), styled("muted"), pen.font];
  const hasGaps = ((edges.at(-1) ?? 0) - (edges[0] ?? 0)) / image.height >= 6;
  for (let row = 0; row < image.height && width > 0; row++) {
    const top = edges[row] ?? 0;
    const height = (edges[row + 1] ?? 0) - top - Number(hasGaps);
    if (height <= 0) continue;
    pen.fillStyle = hatch;
    pen.fillRect(left, top, width, height);
    pen.drawImage(image, first, row, end - first, 1, left, top, width, height);
    const cells = raster.cells.subarray(row * raster.width, (row + 1) * raster.width);
    for (let start = first, column = first + 1; height >= TEXT_HEIGHT && column <= end; column++) {
      const cell = cells[start] ?? 0;
      if (column < end && cells[column] === cell) continue;
      const x = Math.max(from + start * step, layout.left) + 3;
      const room = from + column * step - x - 3;
      start = column;
      if (room < NARROWEST_LABEL || !isFunction(cell >> 1)) continue;
      pen.fillStyle = palette.isFaded(cell) ? muted : ink;
      pen.fillText(boxLabel(palette.name(cell >> 1), room, font), x, top + height / 2 + 0.5, room);
    }
  }
}

function paintAxis(pen: Pen, scene: Scene): void {
  const { left, width, bands } = scene.layout;
  pen.fillStyle = styled("muted");
  for (const [time, text] of ticks(scene.frame.range, width / 100)) {
    const x = Math.round(xOf(scene, time));
    pen.fillRect(x - 1, bands[0].top - 15, 1, 14);
    if (x + textWidth(text, pen.font) < left + width) pen.fillText(text, x + 3, bands[0].top - 10);
  }
}

/** A name's end has its numbers, so that is what stays. */
function endOf(text: string, room: number, font: string): string {
  let [rest, mark] = [text.slice(-80), ""];
  while (rest && textWidth(mark + rest, font) > room) [rest, mark] = [rest.slice(1), "…"];
  return rest && mark + rest;
}

function paintLabels(pen: Pen, { layout, palette: { picture } }: Scene, edges: number[]): void {
  const [{ top, height }, stacks, shares] = layout.bands;
  const room = layout.left - 10;
  const write = (text: string, y: number, colour: string, taken?: number) => {
    const fitting = endOf(text, room - (taken ?? 0), pen.font);
    const width = textWidth(fitting, pen.font);
    pen.fillStyle = styled(colour);
    pen.fillText(fitting, taken === undefined ? 2 : 2 + room - width, y);
    return width;
  };
  let [groupsEnd, namesEnd] = [top, top];
  for (const [row, { group, name, isGpu }] of picture.rows.entries()) {
    const [from = 0, to = 0] = edges.slice(row, row + 2);
    if (from < top || to > top + height) continue;
    const isTall = to - from >= 2.5 * TEXT_HEIGHT;
    const middle = to - from < TEXT_HEIGHT ? from + TEXT_HEIGHT / 2 + 1 : (from + to) / 2;
    pen.fillStyle = styled("inlined");
    if (isGpu) pen.fillRect(layout.left - 4, from, 2, to - from);
    let taken = 0;
    if (
      group &&
      group !== picture.rows[row - 1]?.group &&
      from >= groupsEnd &&
      middle + 4 < top + height
    ) {
      pen.fillStyle = styled("line");
      if (from > top) pen.fillRect(2, from - 1, layout.left - 3, 1);
      taken = write(group, isTall && name ? middle - 7 : middle, "text") + 6;
      groupsEnd = from + TEXT_HEIGHT + 1;
    }
    if (to - from >= TEXT_HEIGHT - 1 || (!group && from >= namesEnd)) {
      write(
        name,
        isTall && taken ? middle + 7 : middle,
        group ? "muted" : "text",
        isTall ? 0 : taken,
      );
      namesEnd = from + TEXT_HEIGHT + 1;
    } else if (isGpu && !picture.rows[row - 1]?.isGpu && from >= namesEnd) {
      write("GPU", middle, "inlined", 0);
      namesEnd = from + TEXT_HEIGHT + 1;
    }
  }
  write("Call stacks of", stacks.top + 7, "muted");
  write(picture.stacksTitle, stacks.top + 21, "text");
  write("Share of the lines", shares.top + 7, "muted");
}
