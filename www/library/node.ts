/** The library in Node, where it also reads from disk. */

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { NODE_FILES } from "../cli/files";
import { DiskSearch, type FileOnDisk } from "../pkg/callscope";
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
  searchDisk(warn) {
    const [search, found] = [new DiskSearch(NODE_FILES, warn), [] as FileOnDisk[][]];
    return {
      files(places) {
        const files = search.files(places.map(pathOf));
        found.push(files);
        return files;
      },
      free() {
        for (const own of [search, ...found.flat()]) own.free();
      },
    };
  },
});
