import { type Command, fieldEntry, paletteEntry, titled } from "../../page/command";
import { act, type ViewProps } from "../../page/store";
import { setCode } from "./commands";
import { chooseSourceFolder } from "./SourceFolderBar";
import { setSourceFolder, sourceFolder } from "./source-folder";

export { CodePane as View } from "./CodePane";

export function paletteEntries({ opened }: ViewProps): Command[] {
  if (!opened.overview.hasFiles) return [];
  const chooseFolder = async () => {
    await act({ type: "patchCode", patch: { shown: true } });
    // The pane, which has the field, is drawn by the next frame.
    requestAnimationFrame(chooseSourceFolder);
  };
  return titled("Source code", [
    paletteEntry("choose the source folder", chooseFolder),
    ...(sourceFolder.value.length > 0
      ? [paletteEntry("remove the source folder", () => setSourceFolder([]))]
      : []),
    paletteEntry("definition or call site", () => setCode({ shown: true, atCallSite: "flip" })),
    paletteEntry("this call path or all paths", () => setCode({ shown: true, allPaths: "flip" })),
    fieldEntry(
      "find in the file",
      () => setCode({ shown: true }),
      "[aria-label='Find in the file']:enabled",
    ),
  ]);
}
