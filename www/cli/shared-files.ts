/** The files that `open` serves and `publish` copies: those of the profiles, and no others. */

import { FoundProfiles } from "../pkg/callscope";
import { DiskFile, type InputFile } from "./disk-file";
import type { Resource } from "./resource";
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

/** Gives a function that finds the archive on disk from the path of one of its members. */
function archiveFinder(files: InputFile[]): (member: string) => DiskFile | undefined {
  const onDisk = files.filter((file) => file instanceof DiskFile);
  // The core leaves a compression's ending off the archive's path. A whole path counts for more.
  const byPath = new Map([
    ...onDisk.map((file) => [file.path.replace(/\.\w+$/, ""), file] as const),
    ...onDisk.map((file) => [file.path, file] as const),
  ]);
  return (member) => {
    for (let end = member.lastIndexOf("/"); end > 0; end = member.lastIndexOf("/", end - 1)) {
      const archive = byPath.get(member.slice(0, end));
      if (archive) return archive;
    }
    return undefined;
  };
}

/**
 * Archives are unpacked, so that a database in one can be read by range. A single file stays
 * compressed.
 */
export function sharedFiles(files: InputFile[], labels: string | undefined): SharedFile[] {
  const onDisk = new Map(files.map((file) => [file.path, file]));
  const found = new FoundProfiles(files, labels);
  for (const notice of found.skipped()) warn(notice);
  const archiveOf = archiveFinder(files);
  const inArchive = (index: number): Resource => {
    const [size, archive] = [found.size(index), archiveOf(found.path(index))];
    archive?.pin();
    return {
      size,
      checkUnchanged: () => archive?.checkUnchanged(),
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
      if (file instanceof DiskFile) file.pin();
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
