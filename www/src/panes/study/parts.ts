import { type Command, fieldEntry, paletteEntry } from "../../page/command";
import { changeStudy } from "../../page/opening";
import { act, type ViewProps } from "../../page/store";

export { StudyPane as View } from "./StudyPane";

export function paletteEntries({ opened: { overview } }: ViewProps): Command[] {
  if (overview.setup.inputs.length < 2) return [];
  const show = () => act({ type: "pane", pane: "study" });
  const field = (name: string) => fieldEntry(`Study: ${name}`, show, `[aria-label='${name}']`);
  return [
    paletteEntry("Study: each folder holds repeats", () => changeStudy({ repeats: "flip" })),
    paletteEntry("Study: the runs are a history", () => changeStudy({ history: "flip" })),
    ...["Group by", "Only runs where", "Model over", "X axis", "Y axis"].map(field),
  ];
}
