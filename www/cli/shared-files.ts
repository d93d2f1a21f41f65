/** The files that `open` serves and `publish` copies: those of the profiles, and no others. */

import { FoundProfiles } from "../pkg/callscope";
import type { InputFile } from "./disk-file";
import type { Resource } from "./server";
import { warn } from "./terminal";

export interface SharedFile {
  /** Where the file goes in a manifest. Of the folders above the input, it has only what tells runs apart. */
  path: string;
  /** See `ManifestFile`. */
  argument?: string;
  file: Resource;
  isSource: boolean;
}

function hasSize(file: InputFile): file is InputFile & Resource {
  return file.size !== undefined;
}

/**
 * Archives are unpacked, so that a database in one can be read by range. A single file stays
 * compressed.
 */
export function sharedFiles(files: InputFile[], labels: string | undefined): SharedFile[] {
  const onDisk = new Map(files.map((file) => [file.path, file]));
  const found = new FoundProfiles(files, labels);
  for (const notice of found.skipped()) warn(notice);
  const inArchive = (index: number): Resource => {
    const size = found.size(index);
    return {
      size,
      read: (start, length) =>
        found.read(index, Math.min(start, size), Math.min(start + length, size)),
    };
  };
  return found.profiles().flatMap(({ sharedPath, sharedArgument, isDatabase, folder, files }) => {
    return files.flatMap((index) => {
      const path = found.path(index);
      const file = onDisk.get(found.hostPath(index) ?? "");
      if (file?.failure) {
        warn(`${path} is left out: ${file.failure}`);
        return [];
      }
      if (file?.isOutside) {
        warn(
          `${path} is left out: it is a link that leads out of the input. Copy it in to share it.`,
        );
        return [];
      }
      const [inside, ending] = [path.slice(folder.length), file?.path.slice(path.length) ?? ""];
      const isSource = isDatabase && inside.startsWith("src/");
      const shared = (isDatabase ? `${sharedPath}/${inside}` : sharedPath) + ending;
      const argument = sharedPath === sharedArgument && !isDatabase ? shared : sharedArgument;
      return [
        {
          path: shared,
          argument: argument.includes("/") ? argument : undefined,
          file: file && hasSize(file) ? file : inArchive(index),
          isSource,
        },
      ];
    });
  });
}
