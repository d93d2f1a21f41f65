/** The trace as it is drawn, with a legend below it, as a file. */

import { download } from "../../page/download";
import { boxLabel } from "../../page/names";
import { opened } from "../../page/store";
import { hatching, IDLE, themeColour } from "./cell-colours";
import { contextFor, paint, type Scene } from "./paint";

export const drawn: { scene?: Scene } = {};

const [ENTRY_WIDTH, ENTRY_HEIGHT, MARGIN] = [230, 18, 8];
const MOST_ENTRIES = 16;

export function savePicture(): void {
  if (!drawn.scene) return;
  const { layout, colours } = drawn.scene;
  const entries = colours.picture.shares.slice(0, MOST_ENTRIES);
  const across = Math.max(Math.floor(layout.width / ENTRY_WIDTH), 1);
  const top = layout.bands[2].top + layout.bands[2].height + MARGIN;
  const canvas = document.createElement("canvas");
  const height = top + Math.ceil(entries.length / across) * ENTRY_HEIGHT + 2 * MARGIN;
  const context = contextFor(canvas, layout.left + layout.width + 2 * MARGIN, height, 2);
  if (!context) return;
  context.translate(MARGIN, MARGIN);
  paint(context, drawn.scene);
  context.fillStyle = themeColour("muted");
  context.fillText(`Functions at depth ${colours.picture.depth}`, 2, top + 6);
  for (const [index, [number]] of entries.entries()) {
    const x = layout.left + (index % across) * ENTRY_WIDTH;
    const y = top + Math.floor(index / across) * ENTRY_HEIGHT;
    context.fillStyle = number === IDLE ? hatching(context) : colours.colour(number);
    context.fillRect(x, y, 12, 12);
    context.fillStyle = themeColour("text");
    context.fillText(
      boxLabel(colours.caption(number), ENTRY_WIDTH - 26, context.font),
      x + 17,
      y + 6.5,
    );
  }
  canvas.toBlob((blob) => blob && download(blob, `${opened.value?.overview.title} trace`, "png"));
}
