/** What the colours of the drawn picture stand for. The list beside it and the PNG both show this. */

import { screen } from "../../page/store";
import { type CellColours, IDLE, isFunction } from "./cell-colours";
import { settings } from "./viewport";

const LONGEST_LABEL = 60;

export interface LegendEntry {
  label: string;
  /** The whole name, if the entry is one function. */
  name?: string;
  colour: string;
  isIdle?: boolean;
  /** A colour that is only in the call stacks, or stands for no time, has none. */
  share?: number;
}

export function legendOf(colours: CellColours): LegendEntry[] {
  const { shares, labels, light } = colours.picture;
  const labelOf = new Map(labels);
  const entries = shares.map(([number, share]): LegendEntry => {
    const { name } = colours.caption(number);
    const own = { label: labelOf.get(number) ?? name, colour: colours.colour(number), share };
    return isFunction(number) ? { ...own, name } : { ...own, isIdle: number === IDLE };
  });
  if (!light) return [...entries, ...pinnedBesides(entries, colours), ...blank(colours)];
  const others = entries.filter(({ name }) => name === undefined);
  return [
    { label: light.title, colour: colours.lit, share: light.share },
    { label: "Elsewhere", colour: colours.faded, share: light.unlitShare },
    ...others,
    ...blank(colours),
  ];
}

function pinnedBesides(listed: LegendEntry[], colours: CellColours): LegendEntry[] {
  const drawn = new Map(
    colours.picture.colours.map(([number, colour]) => [colours.caption(number).name, colour]),
  );
  return (settings().pinned ?? []).flatMap(([name]) => {
    const colour = drawn.get(name);
    const isListed = listed.some((entry) => entry.name === name);
    return colour && !isListed ? [{ label: name.slice(0, LONGEST_LABEL), name, colour }] : [];
  });
}

function blank(colours: CellColours): LegendEntry[] {
  const hasDropped = screen.value?.steps.some(({ change }) => change);
  return hasDropped
    ? [{ label: "dropped by a transform, or no record", colour: colours.colour(0) }]
    : [];
}

export function shareText(share: number | undefined): string {
  if (share === undefined) return "";
  return `${share > 0 && share < 0.0005 ? "<0.1" : (100 * share).toFixed(1)}%`;
}
