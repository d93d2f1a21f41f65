import { type Command, fieldEntry, paletteEntry, titled } from "../../page/command";
import type { ViewProps } from "../../page/store";
import { setCode } from "./commands";

export { CodePane as View } from "./CodePane";

export function paletteEntries({ opened }: ViewProps): Command[] {
  if (!opened.overview.hasFiles) return [];
  return titled("Source code", [
    paletteEntry("definition or call site", () => setCode({ shown: true, atCallSite: "flip" })),
    paletteEntry("this call path or all paths", () => setCode({ shown: true, allPaths: "flip" })),
    fieldEntry(
      "find in the file",
      () => setCode({ shown: true }),
      "[aria-label='Find in the file']:enabled",
    ),
  ]);
}
