import { type Command, fieldEntry, paletteEntry } from "../../page/command";
import { configure } from "../../page/opening";
import { act, type ViewProps } from "../../page/store";
import { GROUPINGS } from "./SourceChooser";

export { SourcesPane as View } from "./SourcesPane";

export function paletteEntries({ opened: { overview } }: ViewProps): Command[] {
  if (!overview.hasSources) return [];
  const show = () => act({ type: "sourcesPane", shown: true });
  return [
    fieldEntry("Choose ranks and threads", show, ".source-choice input"),
    fieldEntry("Compare a rank or thread with the others", show, ".plot"),
    ...GROUPINGS.map((grouping) =>
      paletteEntry(`Statistics by ${grouping}`, () => configure({ grouping, groupLabel: "" })),
    ),
    paletteEntry("Count idle ranks and threads, or don't", () => configure({ countsIdle: "flip" })),
  ];
}
