/** Compares two screens by what a user sees on them. */

import type { Shown } from "./viewer";

/** A row's id depends on the order in which rows were first opened, so it is not compared. */
const withoutId = <T extends { row: unknown }>({ row: _, ...rest }: T) => rest;

function contentOf({ screen, lines, picture, ...panes }: Shown) {
  const {
    // It answers the last action, as in "The hot path ends here", and is gone after the next.
    remarks: _remarks,
    // It is about text that was typed and refused. The search before it stays in force.
    searchFault: _searchFault,
    // It only tells the page when to draw again, and is made of row ids.
    flameKey: _flameKey,
    ...lasting
  } = screen;
  const boxes = Array.from({ length: picture.boxes.length / 4 }, (_, box) => {
    const number = (field: number) => picture.boxes[4 * box + field];
    return {
      caption: picture.captions[number(2)],
      level: number(1),
      flags: number(3),
      left: picture.extents[2 * box],
      width: picture.extents[2 * box + 1],
      shade: picture.shades[box],
    };
  });
  return {
    screen: { ...lasting, crumbs: screen.crumbs.map(withoutId) },
    lines: lines.map(withoutId),
    picture: { levelCount: picture.levelCount, legend: picture.legend, boxes },
    ...panes,
  };
}

/** Each place where the two differ, with both values. */
export function differences(expected: Shown, actual: Shown): string[] {
  return compare(contentOf(expected), contentOf(actual));
}

function compare(expected: unknown, actual: unknown): string[] {
  if (!(expected instanceof Object && actual instanceof Object)) {
    const [wanted, found] = [expected, actual].map((value) => JSON.stringify(value)?.slice(0, 200));
    return [`: expected ${wanted}, found ${found}`];
  }
  const found: string[] = [];
  const visit = (key: string) => {
    // Each session numbers its trees anew, as it does its rows.
    if (key === "generation") return;
    if (expected[key] === actual[key] || Object.is(expected[key], actual[key])) return;
    for (const rest of compare(expected[key], actual[key])) found.push(`.${key}${rest}`);
  };
  for (const key of Object.keys(expected)) visit(key);
  for (const key of Object.keys(actual)) if (!(key in expected)) visit(key);
  return found;
}
