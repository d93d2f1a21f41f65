/** The trace as a figure for a paper: light, with a title, what it is of, and a legend. */

import type { TracePicture } from "../../../pkg/callscope";
import { download } from "../../page/download";
import { fontOfSize, textWidth } from "../../page/names";
import { fail, opened } from "../../page/store";
import { inLightTheme } from "../../page/theme";
import { counted } from "../../page/wording";
import { themeColour } from "../../ui/colours";
import { timeIn } from "./axis";
import { CellColours, hatching } from "./cell-colours";
import { layOut } from "./layout";
import { legendOf, shareText } from "./legend";
import { contextFor, paint, type Scene } from "./paint";
import { settings } from "./viewport";

export const drawn: { scene?: Scene } = {};

/** In pixels, each of which is two in the file. */
const [LEAST_WIDTH, LEAST_HEIGHT] = [1000, 440];
const [ENTRY_WIDTH, LINE_HEIGHT, MARGIN] = [330, 18, 8];

export async function savePicture(): Promise<void> {
  const [{ scene }, current] = [drawn, opened.value];
  const circumstances = await current?.core.ask("circumstances").catch(fail);
  if (!scene || !current || !circumstances) return;
  const title = `${current.overview.title} trace`;
  const notes = [...notesOn(scene.colours.picture), ...circumstances].join(" ");
  const canvas = inLightTheme(() => figure(scene, title, notes));
  canvas.toBlob((blob) => blob && download(blob, title, "png"));
}

function notesOn(picture: TracePicture): string[] {
  const { range, duration, rows, window, laneCount, depth, light } = picture;
  const [from, to] = range.map((time) => timeIn(range, time));
  const { filter } = settings();
  return [
    `From ${from} to ${to} of ${timeIn([0, duration], duration)}.`,
    `${window[1] - window[0]} of ${counted(laneCount, "line")}${filter ? ` that fit "${filter}"` : ""}.`,
    rows.length < window[1] - window[0] && `Only ${rows.length} of them are drawn, evenly spaced.`,
    picture.isCoarse && "Coarse in time.",
    !light && `Colours are the functions at depth ${depth}. Minor ones are pale.`,
    "Percentages are shares of the pixels.",
  ].filter((note) => note !== false);
}

function wrapped(text: string, room: number, font: string): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(longer, font) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function figure(onScreen: Scene, title: string, notes: string): HTMLCanvasElement {
  const bottomOf = ({ bands }: Scene["layout"]) => bands[2].top + bands[2].height;
  const width = Math.max(onScreen.layout.left + onScreen.layout.width, LEAST_WIDTH);
  const layout = layOut(width, Math.max(bottomOf(onScreen.layout), LEAST_HEIGHT));
  const colours = new CellColours(onScreen.colours.picture, false);
  const lines = wrapped(notes, width, fontOfSize(11));
  // Pale colours are too alike to be looked up on paper.
  const strong = new Set(colours.picture.colours.map(([, colour]) => colour));
  const entries = legendOf(colours).filter(({ name, colour }) => !name || strong.has(colour));
  const across = Math.floor(width / ENTRY_WIDTH);
  const down = Math.ceil(entries.length / across);
  const [top, legendTop] = [(lines.length + 1.5) * LINE_HEIGHT, bottomOf(layout) + MARGIN];
  const height = top + legendTop + down * LINE_HEIGHT;
  const canvas = document.createElement("canvas");
  const context = contextFor(canvas, width + 2 * MARGIN, height + 2 * MARGIN, 2);
  if (!context) return canvas;

  const { font } = context;
  context.translate(MARGIN, MARGIN);
  Object.assign(context, { font: `bold ${fontOfSize(14)}`, fillStyle: themeColour("text") });
  context.fillText(title, 2, LINE_HEIGHT / 2, width);
  Object.assign(context, { font, fillStyle: themeColour("muted") });
  for (const [index, line] of lines.entries()) {
    context.fillText(line, 2, (index + 1.7) * LINE_HEIGHT, width);
  }
  context.translate(0, top);
  paint(context, { ...onScreen, colours, layout });
  for (const [index, { label, colour, isIdle, share }] of entries.entries()) {
    const x = 2 + Math.floor(index / down) * ENTRY_WIDTH;
    const y = legendTop + (index % down) * LINE_HEIGHT;
    context.fillStyle = isIdle ? hatching(context) : colour;
    context.fillRect(x, y, 12, 12);
    context.fillStyle = themeColour("text");
    context.fillText(
      share === undefined ? label : `${label} (${shareText(share)})`,
      x + 17,
      y + 6.5,
      ENTRY_WIDTH - 24,
    );
  }
  return canvas;
}
