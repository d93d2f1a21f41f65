import { type Command, fieldEntry, paletteEntry, titled } from "../../page/command";
import type { ViewProps } from "../../page/store";
import { setCode } from "./commands";

export { CodePane as View } from "./CodePane";

export function paletteEntries({ opened, screen: { code } }: ViewProps): Command[] {
  if (!opened.overview.hasFiles) return [];
  return titled("Source code", [
    paletteEntry("definition or call site", () =>
      setCode({ shown: true, atCallSite: !code.atCallSite }),
    ),
    paletteEntry("this call path or all paths", () =>
      setCode({ shown: true, allPaths: !code.allPaths }),
    ),
    fieldEntry(
      "find in the file",
      () => setCode({ shown: true }),
      "[aria-label='Find in the file']:enabled",
    ),
  ]);
}
