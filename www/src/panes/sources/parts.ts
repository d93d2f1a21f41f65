import type { Grouping } from "../../../pkg/callscope";
import { type Command, fieldEntry, paletteEntry } from "../../page/command";
import { configure } from "../../page/opening";
import { act, type ViewProps } from "../../page/store";

export { SourcesPane as View } from "./SourcesPane";

export function paletteEntries({ opened: { overview } }: ViewProps): Command[] {
  if (!overview.hasSources) return [];
  const show = () => act({ type: "sourcesPane", shown: true });
  const group = (label: string, grouping?: Grouping) =>
    paletteEntry(label, () => configure({ grouping }));
  return [
    fieldEntry("Choose sources", show, ".source-choice input"),
    fieldEntry("Compare a source with the others", show, ".plot"),
    group("Group sources by rank", "rank"),
    group("Group sources by node", "node"),
    group("Ungroup sources"),
    paletteEntry("Count idle sources, or don't", () =>
      configure(({ setup }) => ({ countsIdle: !setup.countsIdle })),
    ),
  ];
}
