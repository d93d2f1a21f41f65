import { type Command, fieldEntry } from "../../page/command";
import { act } from "../../page/store";

export { SummaryPane as View } from "./SummaryPane";

export function paletteEntries(): Command[] {
  const show = () => act({ type: "pane", pane: "summary" });
  return [fieldEntry("Add a rule for a category of time", show, ".category-rules")];
}
