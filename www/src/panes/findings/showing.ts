import { signal } from "@preact/signals";
import type { Screen } from "../../../pkg/callscope";
import { act } from "../../page/store";

const isWanted = signal(true);

/** The other pictures, and a pattern's matches, need that place for lists of their own. */
export function areFindingsShown({ pane, isPattern }: Screen): boolean {
  return isWanted.value && pane === "flame" && !isPattern;
}

export function toggleFindings(screen: Screen): void {
  isWanted.value = !areFindingsShown(screen);
  if (screen.pane !== "flame") act({ type: "pane", pane: "flame" });
  if (screen.isPattern) act({ type: "search", text: "" });
}
