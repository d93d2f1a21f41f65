/** The flame graph as a file. It has no script, and needs no browser to be written. */

import type { Session } from "../../pkg/callscope";
import { shortened } from "../page/names";
import { boxesOf, LEVEL_HEIGHT } from "./boxes";
import { colourOf, hex, shadeOf } from "./colours";

const WIDTH = 1200;
const MARGIN = 10;
const HEADING = 32;
const MOST_LEVELS = 2000;
/** A generous width of a letter of 12 pixels. The reader's font is unknown. */
const LETTER = 6.8;

/** XML has no way to write most control characters. */
function escaped(text: string): string {
  return text.replace(/[<>&"]|[\p{Cc}\ufffe\uffff]/gu, (character) =>
    '<>&"'.includes(character) ? `&#${character.charCodeAt(0)};` : " ",
  );
}

export function flameSvg(session: Session): { svg: string; notices: string[] } {
  const { metric, flameShape, matches } = session.screen();
  const picture = session.picture({ width: 2 * WIDTH, firstLevel: 0, levelCount: MOST_LEVELS });
  const boxes = boxesOf(picture).map((box) => {
    const [x, y, width] = [
      MARGIN + box.left * WIDTH,
      HEADING + box.level * LEVEL_HEIGHT,
      box.width * WIDTH,
    ];
    const { name, inclusive, exclusive } = session.details(flameShape, box.row) ?? {};
    const title = `${name}: inclusive ${inclusive?.text} ${inclusive?.percent}, exclusive ${exclusive?.text}`;
    const own = hex(
      box.shade === undefined ? colourOf(box.caption, false) : shadeOf(box.shade, false),
    );
    const fill = box.isMatch ? "#ffd452" : box.isAboveZoom || matches ? "#eceef0" : own;
    const letters = Math.floor((width - 8) / LETTER);
    const label =
      letters < 3
        ? ""
        : `<text x="${(x + 4).toFixed(1)}" y="${y + 13}">${escaped(shortened(box.caption.name, letters))}</text>`;
    const size = `width="${(width > 2 ? width - 1 : width).toFixed(2)}" height="${LEVEL_HEIGHT - 1}"`;
    return `<g><title>${escaped(title)}</title><rect x="${x.toFixed(2)}" y="${y}" ${size} fill="${fill}"/>${label}</g>\n`;
  });
  const legend = picture.legend
    ? `, coloured from ${picture.legend.low} to ${picture.legend.high}`
    : "";
  const [width, height] = [
    WIDTH + 2 * MARGIN,
    HEADING + Math.min(picture.levelCount, MOST_LEVELS) * LEVEL_HEIGHT + MARGIN,
  ];
  const svg = `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1b2029">
<rect width="100%" height="100%" fill="#fff"/>
<text x="${MARGIN}" y="21" font-size="14" font-weight="bold">${escaped(`${session.overview().title}: ${metric}${legend}`)}</text>
${boxes.join("")}</svg>
`;
  return {
    svg,
    notices:
      picture.levelCount > MOST_LEVELS ? [`Only the first ${MOST_LEVELS} levels are drawn.`] : [],
  };
}
