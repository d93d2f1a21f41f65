/** What the colours of the drawn picture stand for. The list beside it and the PNG both show this. */

import { type CellColours, IDLE, isFunction } from "./cell-colours";

export interface LegendEntry {
  label: string;
  /** The whole name, if the entry is one function. */
  name?: string;
  colour: string;
  isIdle?: boolean;
  share: number;
}

export function legendOf(colours: CellColours): LegendEntry[] {
  const { shares, labels, light } = colours.picture;
  const labelOf = new Map(labels);
  const entries = shares.map(([number, share]): LegendEntry => {
    const { name } = colours.caption(number);
    const own = { label: labelOf.get(number) ?? name, colour: colours.colour(number), share };
    return isFunction(number) ? { ...own, name } : { ...own, isIdle: number === IDLE };
  });
  if (!light) return entries;
  const others = entries.filter(({ name }) => name === undefined);
  return [
    { label: light.title, colour: colours.lit, share: light.share },
    { label: "Elsewhere", colour: colours.faded, share: light.unlitShare },
    ...others,
  ];
}

export function shareText(share: number): string {
  return `${share > 0 && share < 0.0005 ? "<0.1" : (100 * share).toFixed(1)}%`;
}
