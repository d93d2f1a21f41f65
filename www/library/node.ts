/** The library in Node, where it also reads from disk. */

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { NODE_FILES } from "../cli/files";
import { filesOnDisk } from "../pkg/callscope";
import type * as api from "./index";
import { libraryOn } from "./library";
import { fetchWasm, isHosted, packagedWasm } from "./platform";

export { Loader, Session } from "../pkg/callscope";

function pathOf(place: string | URL): string {
  return String(place).startsWith("file://") ? fileURLToPath(place) : String(place);
}

export const { init, open }: Pick<typeof api, "init" | "open"> = libraryOn({
  readWasm: (place = packagedWasm()) =>
    isHosted(place) ? fetchWasm(place) : readFile(pathOf(place)),
  filesOnDisk: (places, warn) => filesOnDisk(NODE_FILES, places.map(pathOf), warn),
});
