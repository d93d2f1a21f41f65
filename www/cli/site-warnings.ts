/** What `publish` says of the rest of a site, where that goes against the flags that it was given. */

import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { databaseFileNames } from "../src/host/databases";
import { MANIFEST_NAME } from "../src/host/manifest";
import { counted } from "../src/page/wording";
import { described, experimentsIn, filesOf, siteCommand, sourcePaths } from "./experiments";
import type { SharedFile } from "./shared-files";
import { sizeInWords, warn } from "./terminal";

const MOST_NAMED = 5;

/**
 * Names each experiment with source code that has a source file or a database in common with
 * `inputs`. Either may have been renamed or measured again since.
 */
export function warnOfPublicSource(site: string, inputs: SharedFile[]): void {
  const own = inputs.map(({ path, file }) => ({ path, size: file.size }));
  const [sources, databases] = [new Set(sourcePaths(own)), new Set(databaseMarks(own))];
  for (const experiment of experimentsIn(site)) {
    const files = filesOf(site, experiment.folder) ?? [];
    const held = sourcePaths(files);
    const isRelated =
      held.some((path) => sources.has(path)) ||
      databaseMarks(files).some((mark) => databases.has(mark));
    if (held.length === 0 || !isRelated) continue;
    warn(
      `The source code is still public: ${described(experiment)} in this site has ` +
        `${counted(held.length, "source file")}. Remove that experiment with:\n` +
        `  ${siteCommand(site, "remove", experiment.id)}`,
    );
  }
}

/** For each database, the names and sizes of its main files, by which a copy of it is known. */
function databaseMarks(files: { path: string; size: number }[]): string[] {
  const [names, marks] = [databaseFileNames(), new Map<string, string[]>()];
  for (const { path, size } of files) {
    const start = path.lastIndexOf("/") + 1;
    const [folder, name] = [path.slice(0, start), path.slice(start)];
    if (names.includes(name)) marks.set(folder, [...(marks.get(folder) ?? []), `${name} ${size}`]);
  }
  return [...marks.values()].map((mark) => mark.sort().join());
}

/** Names each experiment that has a file of the runs that `--where` has left out. */
export function warnOfPublicRuns(site: string, leftOut: SharedFile[]): void {
  // A run that is published from an archive has the archive's name before its path.
  const marksOf = (path: string, size: number) =>
    [path, path.slice(path.indexOf("/") + 1)].map((own) => `${size} ${own}`);
  const own = leftOut.map(({ path, file }) => marksOf(path, file.size));
  const [whole, any] = [new Set(own.map(([mark]) => mark)), new Set(own.flat())];
  const isLeftOut = ([mark = "", inner]: string[]) => any.has(mark) || whole.has(inner);
  for (const experiment of experimentsIn(site)) {
    const files = filesOf(site, experiment.folder) ?? [];
    if (!files.some(({ path, size }) => isLeftOut(marksOf(path, size)))) continue;
    warn(
      `Runs that --where leaves out are still public: ${described(experiment)} in this site has ` +
        `them. Remove that experiment with:\n  ${siteCommand(site, "remove", experiment.id)}`,
    );
  }
}

/** Names each file of the site that is larger than `limit`, and says why it is. */
export function warnOfLargeFiles(site: string, limit: number, viewer: Set<string>): void {
  const experiments = experimentsIn(site);
  const why = (path: string) => {
    if (viewer.has(path) || path.startsWith("assets/")) {
      return "A browser loads the viewer's files whole, so they can't be split.";
    }
    const experiment = experiments.find(({ folder }) => path.startsWith(`${folder}/`));
    if (
      path === MANIFEST_NAME ||
      (experiment && path === `${experiment.folder}/${MANIFEST_NAME}`)
    ) {
      return "The page finds the other files through it, so it can't be split.";
    }
    if (!experiment) return "It belongs to no experiment.";
    return (
      `It belongs to ${described(experiment)}, which was published without this limit. ` +
      `Publish that again, and remove the old copy with:\n  ${siteCommand(site, "remove", experiment.id)}`
    );
  };
  const byReason = new Map<string, string[]>();
  for (const { path, size } of filesBelow(site, "")) {
    if (size <= limit) continue;
    const reason = why(path);
    if (!byReason.has(reason)) byReason.set(reason, []);
    byReason.get(reason)?.push(`${path} (${sizeInWords(size)})`);
  }
  for (const [reason, files] of byReason) {
    const rest = files.length - MOST_NAMED;
    const named = files.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
    warn(`Larger than --part-size: ${named}. ${reason}`);
  }
}

function* filesBelow(site: string, folder: string): Generator<{ path: string; size: number }> {
  let names: string[] = [];
  try {
    names = readdirSync(join(site, folder));
  } catch (error) {
    // Another command may be removing an experiment.
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT") warn(`The sizes in ${join(site, folder)} can't be checked (${code}).`);
  }
  // Neither git's own files nor the drafts of other commands go to the host.
  for (const name of names.filter((name) => !/^\.(git$|callscope-)/.test(name))) {
    const path = folder + name;
    const stats = lstatSync(join(site, path), { throwIfNoEntry: false });
    if (stats?.isDirectory()) yield* filesBelow(site, `${path}/`);
    else if (stats) yield { path, size: stats.size };
  }
}
