/** Copies an experiment's files into a folder, large ones in parts, and writes their manifest. */

import { createHash, type Hash } from "node:crypto";
import { close, mkdirSync, openSync, writeFile, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { RunOptions } from "../pkg/callscope";
import {
  ID_LENGTH,
  MANIFEST_NAME,
  type ManifestFile,
  MOST_PARTS,
  partsOf,
  writeManifest,
} from "../src/host/manifest";
import { FileChanged } from "./disk-file";
import { pieces } from "./resource";
import type { SharedFile } from "./shared-files";

/** GitHub refuses a file above 100 MiB, and warns of one above 50. */
const LARGEST_FILE = 100e6;
const PART_SIZE = 50e6;

export interface Content {
  files: SharedFile[];
  indexes: SharedFile[];
  options: RunOptions | undefined;
  /** No stored file is larger than this, if it is given. */
  partSize: number | undefined;
}

function entryOf({ path, argument, file }: SharedFile, partSize: number | undefined): ManifestFile {
  const isSplit = file.size > (partSize ?? LARGEST_FILE);
  return {
    path,
    argument,
    size: file.size,
    partSize: isSplit ? (partSize ?? PART_SIZE) : undefined,
  };
}

/** Throws if the files can't be stored so that the page reads them. */
export function checkParts({ files, indexes, partSize }: Content): void {
  const owners = new Map([[MANIFEST_NAME, "the manifest"]]);
  for (const entry of [...files, ...indexes].map((file) => entryOf(file, partSize))) {
    if (entry.size / (entry.partSize ?? entry.size) >= MOST_PARTS) {
      const most = MOST_PARTS.toLocaleString("en");
      throw new Error(`${entry.path} would have ${most} parts or more. Give a larger --part-size.`);
    }
    for (const { path } of partsOf(entry)) {
      const owner = owners.get(path);
      if (owner !== undefined) {
        throw new Error(`${owner} and ${entry.path} would both be stored as ${path}. Rename one.`);
      }
      owners.set(path, entry.path);
    }
  }
}

/** The `id` is a digest of the content, so that other data never gets the same address. */
export async function copyExperiment(
  { files, indexes, options, partSize }: Content,
  folder: string,
) {
  const digest = createHash("sha256");
  for (const shared of [...files, ...indexes]) {
    await copy(shared, entryOf(shared, partSize), folder, digest).catch((error) => {
      if (!(error instanceof FileChanged)) throw error;
      throw new Error(
        `${shared.path}: ${error.message} while it was being published. Publish it once it is complete.`,
      );
    });
  }
  const entries = files.map((file) => entryOf(file, partSize));
  const indexEntries = indexes.map((file) => entryOf(file, partSize));
  const manifest = writeManifest({
    files: entries,
    indexes: indexes.length > 0 ? indexEntries : undefined,
    options,
  });
  writeFileSync(join(folder, MANIFEST_NAME), manifest, { flag: "wx" });
  const id = digest.update(manifest).digest("hex").slice(0, ID_LENGTH);
  return { id, stored: [...entries, ...indexEntries] };
}

/** The writing is asynchronous, so that a slow disk holds up neither Ctrl+C nor the work folder's pulse. */
async function copy({ file }: SharedFile, entry: ManifestFile, folder: string, digest: Hash) {
  file.checkUnchanged?.();
  mkdirSync(dirname(join(folder, entry.path)), { recursive: true });
  let start = 0;
  for (const { path, size } of partsOf(entry)) {
    const descriptor = openSync(join(folder, path), "wx");
    try {
      for (const bytes of pieces(file, start, start + size)) {
        digest.update(bytes);
        await promisify(writeFile)(descriptor, bytes);
      }
    } finally {
      await promisify(close)(descriptor);
    }
    start += size;
  }
}
