/** The files that `open` serves and `publish` copies: those of the profiles, and no others. */

import { findProfiles } from "../pkg/callscope";
import { type DiskFile, filesOnDisk } from "./disk";
import { warn } from "./terminal";

export interface SharedFile {
  /** Where the file goes in a manifest. It tells nothing of the folders above the input. */
  path: string;
  file: DiskFile;
  isSource: boolean;
}

export function sharedFiles(inputs: string[]): SharedFile[] {
  const files = filesOnDisk(inputs);
  const byPath = new Map(files.map((file) => [file.path, file]));
  const taken = new Set<string>();
  return findProfiles(files).flatMap(({ name, isDatabase, paths }) => {
    let unique = name;
    for (let count = 2; taken.has(unique); count++) unique = `${name} (${count})`;
    taken.add(unique);
    const folderLength = (paths[0]?.lastIndexOf("/") ?? -1) + 1;
    return paths.flatMap((path) => {
      const [file, inside] = [byPath.get(path), path.slice(folderLength)];
      if (file?.isOutside) {
        warn(
          `${path} is left out: it is a link that leads out of the input. Copy it in to share it.`,
        );
      }
      if (!file || file.isOutside) return [];
      const isSource = isDatabase && inside.startsWith("src/");
      return [{ path: isDatabase ? `${unique}/${inside}` : unique, file, isSource }];
    });
  });
}
