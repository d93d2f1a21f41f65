/** The trace as it is drawn, with a legend below it, as a file. */

import { download } from "../../page/download";
import { boxLabel } from "../../page/names";
import { opened } from "../../page/store";
import { hatching, IDLE, styled } from "./cell-colours";
import { paint, penFor, type Scene } from "./paint";

export const drawn: { scene?: Scene } = {};

const [ENTRY_WIDTH, ENTRY_HEIGHT, MARGIN] = [230, 18, 8];
const MOST_ENTRIES = 16;

export function savePicture(): void {
  if (!drawn.scene) return;
  const { layout, palette } = drawn.scene;
  const entries = palette.picture.shares.slice(0, MOST_ENTRIES);
  const across = Math.max(Math.floor(layout.width / ENTRY_WIDTH), 1);
  const top = layout.bands[2].top + layout.bands[2].height + MARGIN;
  const canvas = document.createElement("canvas");
  const height = top + Math.ceil(entries.length / across) * ENTRY_HEIGHT + 2 * MARGIN;
  const pen = penFor(canvas, layout.left + layout.width + 2 * MARGIN, height, 2);
  if (!pen) return;
  pen.translate(MARGIN, MARGIN);
  paint(pen, drawn.scene);
  pen.fillStyle = styled("muted");
  pen.fillText(`Functions at depth ${palette.picture.depth}`, 2, top + 6);
  for (const [index, [number]] of entries.entries()) {
    const x = layout.left + (index % across) * ENTRY_WIDTH;
    const y = top + Math.floor(index / across) * ENTRY_HEIGHT;
    pen.fillStyle = number === IDLE ? hatching(pen) : palette.colour(number);
    pen.fillRect(x, y, 12, 12);
    pen.fillStyle = styled("text");
    pen.fillText(boxLabel(palette.name(number), ENTRY_WIDTH - 26, pen.font), x + 17, y + 6.5);
  }
  canvas.toBlob((blob) => blob && download(blob, `${opened.value?.overview.title} trace`, "png"));
}
