/** The flame graph as a file. It has no script, and needs no browser to be written. */

import type { Plot, Screen, Session } from "../../../pkg/callscope";
import { shortened } from "../../page/names";
import { colourOf, hex, shadeOf } from "../../ui/colours";
import { type Box, boxesOf, LEVEL_HEIGHT } from "./boxes";

const WIDTH = 1200;
const MARGIN = 10;
const HEADING = 32;
const PLOT = 160;
const INK = "#1b2029";
const MOST_LEVELS = 2000;
/** A generous width of a letter of 12 pixels. The reader's font is unknown. */
const LETTER = 6.8;

/** XML has no way to write most control characters. */
function escaped(text: string): string {
  return text.replace(/[<>&"]|[\p{Cc}\ufffe\uffff]/gu, (character) =>
    '<>&"'.includes(character) ? `&#${character.charCodeAt(0)};` : " ",
  );
}

/** In lines that fit the picture's width. */
function wrapped(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.floor(WIDTH / LETTER / 1.1)}}(\\s|$)|\\S+`, "gu")) ?? [];
}

function drawBox(session: Session, { flameShape, matches }: Screen, box: Box, top: number): string {
  const [x, y, width] = [
    MARGIN + box.left * WIDTH,
    top + box.level * LEVEL_HEIGHT,
    box.width * WIDTH,
  ];
  const { name, inclusive, exclusive } = session.details(flameShape, box.row) ?? {};
  const title = `${name}: inclusive ${inclusive?.text} ${inclusive?.percent}, exclusive ${exclusive?.text}`;
  const own = hex(
    box.shade === undefined ? colourOf(box.caption, false) : shadeOf(box.shade, false),
  );
  const fill = box.isMatch ? "#ffd452" : box.isAboveZoom || matches ? "#eceef0" : own;
  const outline = box.isSelected && box.row !== 0 ? ` stroke="${INK}" stroke-width="2"` : "";
  const letters = Math.floor((width - 8) / LETTER);
  const label =
    letters < 3
      ? ""
      : `<text x="${(x + 4).toFixed(1)}" y="${y + 13}">${escaped(shortened(box.caption.name, letters))}</text>`;
  const size = `width="${(width > 2 ? width - 1 : width).toFixed(2)}" height="${LEVEL_HEIGHT - 1}"`;
  return `<g><title>${escaped(title)}</title><rect x="${x.toFixed(2)}" y="${y}" ${size} fill="${fill}"${outline}/>${label}</g>\n`;
}

/** The selected row by source, with its mean as a dashed line. */
function drawPlot({ title, bySource, mean, statistics }: Plot, name: string, top: number): string {
  const [step, bottom] = [WIDTH / bySource.length, top + PLOT - LEVEL_HEIGHT];
  const height = (share: number) => (PLOT - HEADING - LEVEL_HEIGHT) * share;
  const longest = Math.max(...bySource.map(({ source = "" }) => source.length));
  const stride = Math.ceil((longest * LETTER) / step) || 1;
  const bars = bySource.map(({ high, text, source = "" }, index) => {
    const left = (MARGIN + index * step).toFixed(1);
    const label =
      index % stride === 0 && index + stride <= bySource.length
        ? `<text x="${left}" y="${bottom + 13}" font-size="11">${escaped(source)}</text>`
        : "";
    const place = `x="${left}" y="${(bottom - height(high)).toFixed(1)}"`;
    const size = `width="${(0.9 * step).toFixed(1)}" height="${height(high).toFixed(1)}"`;
    return `<rect ${place} ${size} fill="#8fb0ee"><title>${escaped(text)}</title></rect>${label}\n`;
  });
  const figures = statistics.map((pair) => pair.join(" ")).join(", ");
  return `<text x="${MARGIN}" y="${top + 22}">${escaped(`${shortened(name, 50)} by source, ${title.trim()}: ${figures}`)}</text>
${bars.join("")}<path d="M${MARGIN} ${(bottom - height(mean)).toFixed(1)}h${WIDTH}" stroke="${INK}" stroke-dasharray="4 3"/>
`;
}

/** The view of a finding has its sentence above the graph, and its plot below. */
export function flameSvg(session: Session): { svg: string; notices: string[] } {
  const screen = session.screen();
  const picture = session.picture({ width: 2 * WIDTH, firstLevel: 0, levelCount: MOST_LEVELS });
  const legend = picture.legend
    ? `, coloured from ${picture.legend.low} to ${picture.legend.high}`
    : "";
  const caption = wrapped(screen.finding ?? "").map(
    (line, index) =>
      `<text x="${MARGIN}" y="${HEADING + 8 + index * LEVEL_HEIGHT}" font-size="13">${escaped(line)}</text>\n`,
  );
  const top = HEADING + caption.length * LEVEL_HEIGHT;
  const bottom = top + Math.min(picture.levelCount, MOST_LEVELS) * LEVEL_HEIGHT;
  const plot = screen.finding && screen.sourcesPane ? session.plot() : undefined;
  const parts = [
    ...caption,
    ...boxesOf(picture).map((box) => drawBox(session, screen, box, top)),
    plot?.bySource.length ? drawPlot(plot, screen.selection.name, bottom) : "",
  ];
  const [width, height] = [WIDTH + 2 * MARGIN, bottom + (parts.at(-1) ? PLOT : 0) + MARGIN];
  const svg = `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="${INK}">
<rect width="100%" height="100%" fill="#fff"/>
<text x="${MARGIN}" y="21" font-size="14" font-weight="bold">${escaped(`${session.overview().title}: ${screen.metric}${legend}`)}</text>
${parts.join("")}</svg>
`;
  const notices =
    picture.levelCount > MOST_LEVELS ? [`Only the first ${MOST_LEVELS} levels are drawn.`] : [];
  return { svg, notices };
}
