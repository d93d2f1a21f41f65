/** The experiments that a site on disk holds. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { databaseFormats } from "../src/host/databases";
import {
  idOf,
  isPublishedFolder,
  kindOfList,
  MANIFEST_NAME,
  type ManifestFile,
  partsOf,
  readManifest,
  readSite,
  type SiteEntry,
} from "../src/host/manifest";
import { shellWord } from "./terminal";

const LONGEST_NAME = 200;

export interface Experiment {
  id: string;
  folder: string;
  /** An interrupted command can leave an experiment that the list lacks. It is public all the same. */
  entry: SiteEntry | undefined;
}

export function listOf(site: string): SiteEntry[] {
  const list = join(site, MANIFEST_NAME);
  if (!existsSync(list)) return [];
  const text = readFileSync(list, "utf8");
  if (kindOfList(text) === "manifest") {
    throw new Error(`${site} holds the files of one experiment. Name a site's top folder.`);
  }
  return readSite(text);
}

/** The listed experiments, oldest first, and then the others. */
export function experimentsIn(site: string): Experiment[] {
  const entries = new Map(listOf(site).map((entry) => [entry.folder, entry]));
  const names = existsSync(join(site, "data")) ? readdirSync(join(site, "data")).sort() : [];
  const onDisk = names
    .map((name) => `data/${name}`)
    .filter((folder) => isPublishedFolder(folder) && existsSync(join(site, folder, MANIFEST_NAME)));
  return [...new Set([...entries.keys(), ...onDisk])].map((folder) => ({
    id: idOf(folder),
    folder,
    entry: entries.get(folder),
  }));
}

/** An experiment's files and indexes, or nothing if its manifest is missing or damaged. */
export function filesOf(site: string, folder: string): ManifestFile[] | undefined {
  try {
    const { files, indexes } = readManifest(
      readFileSync(join(site, folder, MANIFEST_NAME), "utf8"),
    );
    return [...files, ...indexes];
  } catch {
    return undefined;
  }
}

/** The paths that hold `files` in an experiment's folder. The manifest is the last. */
export function storedPaths(files: ManifestFile[]): string[] {
  return [...files.flatMap(partsOf).map(({ path }) => path), MANIFEST_NAME];
}

/** The paths of the source files among `files`, each from its database's `src/` on. */
export function sourcePaths(files: { path: string }[]): string[] {
  const mains = databaseFormats().map(({ main }) => main);
  const databases = files.flatMap(({ path }) => {
    const start = path.lastIndexOf("/") + 1;
    // A main file may be compressed.
    const isMain = mains.some((main) => `${path}.`.startsWith(`${main}.`, start));
    return isMain ? [path.slice(0, start)] : [];
  });
  return files.flatMap(({ path }) => {
    const database = databases.find((folder) => path.startsWith(`${folder}src/`));
    return database === undefined ? [] : [path.slice(database.length)];
  });
}

export function checkedName(text: string): string {
  const name = text.trim();
  if (name === "" || name.length > LONGEST_NAME || /\p{Cc}/u.test(name)) {
    throw new Error(`An experiment's name must be one line of 1 to ${LONGEST_NAME} characters.`);
  }
  return name;
}

/** The experiment as a message names it. */
export function described({ id, entry }: Experiment): string {
  return entry ? `${JSON.stringify(entry.name)} (${id})` : `the unlisted experiment ${id}`;
}

/** A `callscope site` command that can be pasted into a shell. */
export function siteCommand(site: string, ...words: string[]): string {
  const all = [site, ...words];
  const endOfFlags = all.some((word) => word.startsWith("-")) ? ["--"] : [];
  return ["callscope site", ...endOfFlags, ...all.map(shellWord)].join(" ");
}
