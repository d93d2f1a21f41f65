/** Which requests an index's first screen can answer exactly. All others wait for the whole. */

import type { Action, Screen } from "../../pkg/callscope";
import type { Methods } from "./worker";

/** Those that name a row must be here: in the whole profile, its id is another. */
const ACTIONS: Action["type"][] = [
  "select",
  "move",
  "inward",
  "outward",
  "toggle",
  "zoom",
  "zoomToSelection",
  "zoomOut",
  "resize",
];

const METHODS: (keyof Methods)[] = [
  "shown",
  "restore",
  "state",
  "overview",
  "lines",
  "picture",
  "details",
];

export function canAnswer(method: keyof Methods, args: unknown[]): boolean {
  return method === "apply" ? ACTIONS.includes((args[0] as Action).type) : METHODS.includes(method);
}

/** Rows that add up several contexts would lack the small ones, and so would a search. */
export function isExact({ view, pane, flame, search, remarks, crumbs }: Screen): boolean {
  const isPlain = view === "top-down" && pane === "flame" && !flame.inverted && search === "";
  return isPlain && crumbs.length === 1 && remarks.length === 0;
}
