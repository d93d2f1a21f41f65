/**
 * Draws a trace. After a pan or zoom, the last picture is stretched until the core has the new one.
 */

import type { Raster } from "../../../pkg/callscope";
import { boxLabel, fontOfSize, textWidth } from "../../page/names";
import { themeColour } from "../../ui/colours";
import { ticks } from "./axis";
import { type CellColours, hatching, isFunction } from "./cell-colours";
import type { Band, Layout } from "./layout";
import { type Interval, shareOf, type Viewport } from "./viewport";

export interface Scene {
  colours: CellColours;
  viewport: Viewport;
  layout: Layout;
}

type Context = CanvasRenderingContext2D;

const TEXT_HEIGHT = 11;
const NARROWEST_LABEL = 36;

/** Sizes the canvas, and returns a context that measures in CSS pixels. */
export function contextFor(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  ratio = devicePixelRatio,
): Context | null {
  [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
  const context = canvas.getContext("2d");
  if (!context) return null;
  context.scale(ratio, ratio);
  Object.assign(context, {
    font: fontOfSize(TEXT_HEIGHT),
    textBaseline: "middle",
    imageSmoothingEnabled: false,
    fillStyle: themeColour("page"),
  });
  context.fillRect(0, 0, width, height);
  return context;
}

function xOf({ layout, viewport }: Scene, time: number): number {
  return layout.left + shareOf(viewport.range, time) * layout.width;
}

function yOf({ layout, viewport }: Scene, lane: number): number {
  return layout.bands[0].top + Math.round(shareOf(viewport.lanes, lane) * layout.bands[0].height);
}

export function paint(context: Context, scene: Scene): void {
  const { layout, colours } = scene;
  const { rows, window, rasters, depth, firstLevel, crosshair, excerpt } = colours.picture;
  const [lines, stacks, shares] = layout.bands;
  const evenly = ({ top, height }: Band, count: number) =>
    Array.from({ length: count + 1 }, (_, row) => top + Math.round((row * height) / count));
  const laneEdges = [...rows.map(({ lane }) => lane), window[1]].map((lane) => yOf(scene, lane));
  const levelEdges = evenly(stacks, rasters[1].cells.length / rasters[1].width || 1);

  paintAxis(context, scene);
  paintLabels(context, scene, laneEdges);
  inBand(context, layout, lines, () => {
    paintRows(context, scene, rasters[0], laneEdges);
    if (crosshair?.event)
      outline(
        context,
        crosshair.event.span.map((time) => clamped(xOf(scene, time))),
        [crosshair.lane, crosshair.lane + 1].map((lane) => yOf(scene, lane)),
      );
    paintArrows(context, scene);
    if (excerpt)
      outline(
        context,
        excerpt[1].map((time) => xOf(scene, time)),
        excerpt[0].map((lane) => yOf(scene, lane)),
      );
  });
  inBand(context, layout, stacks, () => paintRows(context, scene, rasters[1], levelEdges));
  inBand(context, layout, shares, () =>
    paintRows(
      context,
      scene,
      rasters[2],
      evenly(shares, rasters[2].cells.length / rasters[2].width),
    ),
  );

  const [top, bottom] = levelEdges.slice(
    Math.min(depth - firstLevel, levelEdges.length - 2),
  ) as Interval;
  context.fillStyle = themeColour("accent");
  context.fillRect(layout.left - 5, top, 3, Math.max(bottom - top, 2));
  const x = crosshair && Math.round(xOf(scene, crosshair.time));
  if (!crosshair || !x || x < layout.left || x > layout.left + layout.width) return;
  context.fillStyle = themeColour("page");
  context.fillRect(x - 1, lines.top, 3, shares.top + shares.height - lines.top);
  context.fillStyle = themeColour("text");
  context.fillRect(x, lines.top, 1, shares.top + shares.height - lines.top);
  inBand(context, layout, lines, () => {
    const y = Math.floor((yOf(scene, crosshair.lane) + yOf(scene, crosshair.lane + 1)) / 2);
    outline(context, [x - 5, x + 6], [y - 5, y + 6]);
  });
}

/** A browser draws nothing of a shape that reaches far beyond the canvas. */
const clamped = (x: number) => Math.min(Math.max(x, -1e4), 1e5);

function paintArrows(context: Context, scene: Scene): void {
  const HEAD = 7;
  context.beginPath();
  for (const [sent, from, received, to] of scene.colours.picture.arrows) {
    const [x, y] = [xOf(scene, received), yOf(scene, to + 0.5)];
    const [startX, startY] = [xOf(scene, sent), yOf(scene, from + 0.5)];
    context.moveTo(startX, startY);
    context.lineTo(x, y);
    for (const turn of [-0.4, 0.4]) {
      const back = Math.atan2(startY - y, startX - x) + turn;
      context.moveTo(x, y);
      context.lineTo(x + HEAD * Math.cos(back), y + HEAD * Math.sin(back));
    }
  }
  for (const [colour, lineWidth] of [
    ["page", 3],
    ["text", 1.25],
  ] as const) {
    Object.assign(context, { strokeStyle: themeColour(colour), lineWidth });
    context.stroke();
  }
}

export function outline(
  context: Context,
  [left = 0, right = 0]: number[],
  [top = 0, bottom = 0]: number[],
): void {
  const [width, height] = [Math.max(right - left - 2, 1), Math.max(bottom - top - 2, 1)];
  context.save();
  // No single colour stands out from all of the functions', so the line has a rim.
  for (const [colour, lineWidth] of [
    ["page", 5],
    ["text", 2],
  ] as const) {
    Object.assign(context, { strokeStyle: themeColour(colour), lineWidth });
    context.strokeRect(left + 1, top + 1, width, height);
  }
  context.restore();
}

function inBand(
  context: Context,
  { left, width }: Layout,
  { top, height }: Band,
  draw: () => void,
): void {
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  draw();
  context.restore();
  context.strokeStyle = themeColour("line");
  context.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
}

function paintRows(context: Context, scene: Scene, raster: Raster, edges: number[]): void {
  const { colours, layout } = scene;
  const image = colours.image(raster);
  if (!image) return;
  // Only the visible columns are drawn: a browser draws nothing of an image that is stretched far
  // beyond the canvas.
  const [from, to] = colours.picture.range.map((time) => xOf(scene, time)) as Interval;
  const step = (to - from) / raster.width;
  const first = Math.max(Math.floor((layout.left - from) / step), 0);
  const end = Math.min(Math.ceil((layout.left + layout.width - from) / step), raster.width);
  const [left, width, hatch] = [from + first * step, (end - first) * step, hatching(context)];
  const { font } = context;
  const hasGaps = ((edges.at(-1) ?? 0) - (edges[0] ?? 0)) / image.height >= 6;
  for (let row = 0; row < image.height && width > 0; row++) {
    const top = edges[row] ?? 0;
    const height = (edges[row + 1] ?? 0) - top - Number(hasGaps);
    if (height <= 0) continue;
    context.fillStyle = hatch;
    context.fillRect(left, top, width, height);
    context.drawImage(image, first, row, end - first, 1, left, top, width, height);
    const cells = raster.cells.subarray(row * raster.width, (row + 1) * raster.width);
    for (let start = first, column = first + 1; height >= TEXT_HEIGHT && column <= end; column++) {
      const cell = cells[start] ?? 0;
      if (column < end && cells[column] === cell) continue;
      const x = Math.max(from + start * step, layout.left) + 3;
      const room = from + column * step - x - 3;
      start = column;
      if (room < NARROWEST_LABEL || !isFunction(cell >> 1)) continue;
      context.fillStyle = colours.ink(cell);
      context.fillText(
        boxLabel(colours.caption(cell >> 1), room, font),
        x,
        top + height / 2 + 0.5,
        room,
      );
    }
  }
}

function paintAxis(context: Context, scene: Scene): void {
  const { left, width, bands } = scene.layout;
  context.fillStyle = themeColour("muted");
  for (const [time, text] of ticks(scene.viewport.range, width / 100)) {
    const x = Math.round(xOf(scene, time));
    context.fillRect(x - 1, bands[0].top - 15, 1, 14);
    if (x + textWidth(text, context.font) < left + width)
      context.fillText(text, x + 3, bands[0].top - 10);
  }
}

/** Cuts a line's name at its start, because its end has the numbers of the rank and thread. */
function endOf(text: string, room: number, font: string): string {
  let [rest, mark] = [text.slice(-80), ""];
  while (rest && textWidth(mark + rest, font) > room) [rest, mark] = [rest.slice(1), "…"];
  return rest && mark + rest;
}

function paintLabels(
  context: Context,
  { layout, colours: { picture } }: Scene,
  edges: number[],
): void {
  const [{ top, height }, stacks, shares] = layout.bands;
  const room = layout.left - 10;
  const write = (text: string, y: number, colour: string, taken?: number) => {
    const fitting = endOf(text, room - (taken ?? 0), context.font);
    const width = textWidth(fitting, context.font);
    context.fillStyle = themeColour(colour);
    context.fillText(fitting, taken === undefined ? 2 : 2 + room - width, y);
    return width;
  };
  let [groupsEnd, namesEnd, namesWidth] = [top, top, 0];
  for (const [row, { group, name, isGpu }] of picture.rows.entries()) {
    const [from = 0, to = 0] = edges.slice(row, row + 2);
    if (from < top || to > top + height) continue;
    const isTall = to - from >= 2.5 * TEXT_HEIGHT;
    const middle = to - from < TEXT_HEIGHT ? from + TEXT_HEIGHT / 2 + 1 : (from + to) / 2;
    context.fillStyle = themeColour("inlined");
    if (isGpu) context.fillRect(layout.left - 4, from, 2, to - from);
    let taken = 0;
    if (
      group &&
      group !== picture.rows[row - 1]?.group &&
      (from >= groupsEnd || to - from >= TEXT_HEIGHT) &&
      middle + 4 < top + height
    ) {
      // The name of a thin line reaches into the next group, and the rule must not strike it through.
      const length = namesEnd > from ? room - namesWidth - 4 : layout.left - 3;
      context.fillStyle = themeColour("line");
      if (from > top) context.fillRect(2, from - 1, length, 1);
      taken = write(group, isTall && name ? middle - 7 : middle, "text") + 6;
      groupsEnd = from + TEXT_HEIGHT + 4;
    }
    if (to - from >= TEXT_HEIGHT - 1 || (!group && from >= namesEnd)) {
      namesWidth = write(
        name,
        isTall && taken ? middle + 7 : middle,
        group ? "muted" : "text",
        isTall ? 0 : taken,
      );
      namesEnd = from + TEXT_HEIGHT + 1;
    } else if (isGpu && !picture.rows[row - 1]?.isGpu && from >= namesEnd) {
      namesWidth = write("GPU", middle, "inlined", 0);
      namesEnd = from + TEXT_HEIGHT + 1;
    }
  }
  write("Call stacks of", stacks.top + 7, "muted");
  write(picture.stacksTitle, stacks.top + 21, "text");
  write(room > 100 ? "Share of the lines" : "Shares", shares.top + 7, "muted");
}
