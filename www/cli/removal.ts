/** Takes an experiment off a site, and deletes only what `publish` has put there. */

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { isPublishedFolder, MANIFEST_NAME, writeSite } from "../src/host/manifest";
import { filesOf, listOf, storedPaths } from "./experiments";
import { warn } from "./terminal";
import { type LockedSite, removeIfEmpty } from "./work-folder";

/**
 * The files go first, then the manifest, and the entry last. So a removal that was killed still
 * shows in the list, and can be run again.
 */
export function removeExperiment(site: string, folder: string, locked: LockedSite): void {
  const list = listOf(site);
  const others = list.filter((entry) => entry.folder !== folder);
  const files = isPublishedFolder(folder) ? filesOf(site, folder) : undefined;
  if (files) {
    const isUsed = usedBy(site, others, folder);
    const paths = storedPaths(files).map((path) => `${folder}/${path}`);
    for (const path of paths)
      if (!isUsed(path) && isReally("file", site, path)) locked.remove(path);
    // In reverse order, a folder comes after all that it holds.
    for (const path of [...new Set(paths.flatMap(foldersAbove))].sort().reverse()) {
      if (isReally("folder", site, path)) removeIfEmpty(join(site, path));
    }
  }
  if (others.length < list.length) locked.write(MANIFEST_NAME, writeSite(others));
  if (existsSync(join(site, folder))) {
    const reason = files
      ? "It lies behind a symbolic link, another experiment uses it, or Callscope did not put it there."
      : "No sound manifest says that Callscope put it there.";
    warn(`What is left in ${join(site, folder)} stays public until you delete it. ${reason}`);
  }
}

/** `publish` gives each experiment its own folder, but a list that was edited may overlap them. */
function usedBy(site: string, others: { folder: string }[], folder: string) {
  const isIn = (outer: string, path: string) => path.startsWith(`${outer}/`);
  const tests = others
    .filter((other) => isIn(other.folder, folder) || isIn(folder, other.folder))
    .map((other) => {
      const files = filesOf(site, other.folder);
      const paths = new Set(storedPaths(files ?? []).map((path) => `${other.folder}/${path}`));
      return (path: string) => (files ? paths.has(path) : isIn(other.folder, path));
    });
  return (path: string) => tests.some((isUsed) => isUsed(path));
}

/** Outermost first. */
function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Whether `path` is of this kind, and is reached through no link, which might leave the site. */
function isReally(kind: "file" | "folder", site: string, path: string): boolean {
  // On Windows, a backslash would hide further steps, such as "..".
  if (process.platform === "win32" && path.includes("\\")) return false;
  const stats = (path: string) => lstatSync(join(site, path), { throwIfNoEntry: false });
  if (!foldersAbove(path).every((folder) => stats(folder)?.isDirectory())) return false;
  return (kind === "file" ? stats(path)?.isFile() : stats(path)?.isDirectory()) ?? false;
}
