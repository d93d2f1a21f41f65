/** Picks the spelling of a function's name that fits. The core makes the spellings. */

import type { Caption } from "../../pkg/callscope";

/** A name with its ever shorter spellings. */
export type Spelled = Pick<Caption, "name" | "spellings">;

/** Names are cut to this many letters, which is far more than fits on any screen. */
const LONGEST_NAME = 4096;

/** The longest spelling that `fits`, or else the shortest. */
export function longestSpelling(
  { name, spellings }: Spelled,
  fits: (text: string) => boolean,
): string {
  const choices = [name.slice(0, LONGEST_NAME), ...spellings];
  return choices.find(fits) ?? choices.at(-1) ?? name;
}

const widths = new Map<string, number>();
let measuringContext: CanvasRenderingContext2D | null = null;
let measuringFont = "";

export function textWidth(text: string, font: string): number {
  const key = `${font} ${text}`;
  let width = widths.get(key);
  if (width === undefined) {
    measuringContext ??= document.createElement("canvas").getContext("2d");
    if (measuringContext && measuringFont !== font) measuringContext.font = measuringFont = font;
    width = measuringContext?.measureText(text).width ?? 0;
    if (widths.size > 50_000) widths.clear();
    widths.set(key, width);
  }
  return width;
}

/** Letters take at least this many pixels on average, so a long text needn't be measured. */
const NARROWEST_LETTERS = 4;

/** The longest spelling of `name` that fits in `room` pixels, or else the shortest. */
export function fitted(name: Spelled, room: number, font: string): { text: string; width: number } {
  const fits = (text: string) =>
    text.length * NARROWEST_LETTERS <= room && textWidth(text, font) <= room;
  const text = longestSpelling(name, fits);
  return { text, width: textWidth(text, font) };
}

export function fontOfSize(pixels: number): string {
  return `${pixels}px ${getComputedStyle(document.body).fontFamily}`;
}

/**
 * The text for a box on a canvas. If even the shortest spelling is too wide, its end is cut off.
 */
export function boxLabel(name: Spelled, room: number, font: string): string {
  const { text, width } = fitted(name, room, font);
  if (width <= room) return text;
  return `${text.slice(0, Math.max(Math.floor((text.length * room) / width) - 2, 1))}…`;
}
