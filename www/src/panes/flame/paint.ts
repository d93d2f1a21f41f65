/** Draws a flame graph's boxes on a canvas, on whole device pixels. */

import type { Caption } from "../../../pkg/callscope";
import { boxLabel, fontOfSize } from "../../page/names";
import { colourOf, css, fadedColour, shadeOf } from "../../ui/colours";
import { type Box, LEVEL_HEIGHT } from "./boxes";

export interface Scene {
  boxes: Box[];
  /** `width`, `height` and `scrollTop` are in CSS pixels. */
  width: number;
  height: number;
  scrollTop: number;
  isDark: boolean;
  isSearching: boolean;
}

const PADDING = 5;
const NARROWEST_LABEL = 22;

export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const ratio = devicePixelRatio;
  [canvas.width, canvas.height] = [
    Math.round(scene.width * ratio),
    Math.round(scene.height * ratio),
  ];
  const styles = getComputedStyle(canvas);
  const [ink, muted] = [styles.getPropertyValue("--text"), styles.getPropertyValue("--muted")];
  const match = styles.getPropertyValue("--match-box");
  const faded = css(fadedColour(scene.isDark));
  const [font, gap] = [fontOfSize(12), Math.max(Math.round(ratio), 1)];
  const colours = new Map<Caption, string>();
  context.font = fontOfSize(12 * ratio);
  context.textBaseline = "middle";

  const rectangleOf = (box: Box) => {
    const [left, right] = [box.left, box.left + box.width].map((x) =>
      Math.round(x * canvas.width),
    ) as [number, number];
    const top = Math.round((box.level * LEVEL_HEIGHT - scene.scrollTop) * ratio);
    const width = right - left > 2 * gap ? right - left - gap : Math.max(right - left, 1);
    return [left, top, width, Math.round(LEVEL_HEIGHT * ratio) - gap] as const;
  };
  const seen = scene.boxes.filter(({ level }) => {
    const top = level * LEVEL_HEIGHT - scene.scrollTop;
    return top > -LEVEL_HEIGHT && top < scene.height;
  });
  for (const box of seen) {
    const [left, top, width, height] = rectangleOf(box);
    const isFaded = box.isAboveZoom || (scene.isSearching && !box.isMatch);
    const own = colours.get(box.caption) ?? css(colourOf(box.caption, scene.isDark));
    colours.set(box.caption, own);
    const colour = box.shade === undefined ? own : css(shadeOf(box.shade, scene.isDark));
    context.fillStyle = box.isMatch ? match : isFaded ? faded : colour;
    context.fillRect(left, top, width, height);

    const room = width / ratio - 2 * PADDING;
    if (room < NARROWEST_LABEL) continue;
    context.fillStyle = isFaded && !box.isMatch ? muted : ink;
    context.fillText(
      boxLabel(box.caption, room, font),
      left + PADDING * ratio,
      top + height / 2 + ratio / 2,
      room * ratio,
    );
  }
  context.strokeStyle = ink;
  context.lineWidth = Math.round(1.5 * ratio);
  for (const box of seen.filter(({ isSelected, row }) => isSelected && row !== 0)) {
    const [left, top, width, height] = rectangleOf(box);
    const inset = context.lineWidth / 2;
    context.strokeRect(
      left + inset,
      top + inset,
      Math.max(width - 2 * inset, 0.1),
      height - 2 * inset,
    );
  }
}
