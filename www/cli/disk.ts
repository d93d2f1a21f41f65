/** The files on disk that the user's inputs stand for. */

import { isUtf8 } from "node:buffer";
import { openSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve, sep } from "node:path";
import { databaseFileNames, databaseFormats } from "../src/host/databases";
import { DiskFile, type InputFile, unreadable, whyUnreadable } from "./disk-file";
import { pipeFile, type Reading } from "./pipe";
import { warn } from "./terminal";

export const STANDARD_INPUT = "/dev/stdin";

function pathOf(input: string): string {
  return input === "-" ? STANDARD_INPUT : resolve(input).replaceAll(sep, "/");
}

export function filesOnDisk(inputs: string[], reading: Reading): InputFile[] {
  const repeats = new Map<string, number>();
  const files = inputs.flatMap((input) => {
    const path = pathOf(input);
    const count = repeats.get(path) ?? 0;
    repeats.set(path, count + 1);
    if (count > 0 && path === STANDARD_INPUT)
      throw new Error("Standard input can be only one input.");
    // An input that is given twice is two inputs, so its files need two spellings of their paths.
    const start = "/.".repeat(count);
    const argument = start + path;
    return filesOf(input, reading).map((file) =>
      Object.assign(file, { path: start + file.path, argument }),
    );
  });
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

function filesOf(input: string, reading: Reading): InputFile[] {
  const [location, path] = [resolve(input), pathOf(input)];
  if (path === STANDARD_INPUT) return [pipeFile(0, path, reading)];
  const stats = statSync(location, { throwIfNoEntry: false });
  if (!stats) {
    // Node gives us the arguments as text, with this letter for each byte that is not UTF-8.
    const advice = input.includes("\ufffd")
      ? " If its name is not UTF-8, give the folder above it."
      : "";
    throw new Error(`${input}: there is no such file or folder.${advice}`);
  }
  if (stats.isFIFO() || stats.isSocket()) return [pipeFile(openSync(location, "r"), path, reading)];
  if (stats.isDirectory()) {
    const inside = filesIn(location);
    if (inside.length === 0) throw new Error(`${input}: the folder is empty.`);
    return inside;
  }
  const isOfDatabase = databaseFileNames().includes(basename(location));
  const subfolders = databaseFormats().flatMap((format) => format.subfolders);
  const rest = isOfDatabase ? filesIn(dirname(location), subfolders) : [];
  return [...rest, new DiskFile(location, path, true)];
}

interface Entry {
  location: Buffer;
  path: string;
  isInDatabase: boolean;
}

/** A name that is not UTF-8 is spelled as in an address, so that no two become one. */
function spelled(name: Buffer): string {
  if (isUtf8(name)) return name.toString();
  const escaped = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
  return name.toString("latin1").replace(/[\x80-\xff]/g, escaped);
}

function entriesOf({ location, path, isInDatabase }: Entry): (Entry & { name: string })[] {
  const names = readdirSync(location, { encoding: "buffer" }).sort(Buffer.compare);
  const ofDatabases = databaseFileNames();
  const isDatabase = names.some((name) => ofDatabases.includes(name.toString()));
  return names.map((bytes) => ({
    name: spelled(bytes),
    location: Buffer.concat([location, Buffer.from(sep), bytes]),
    path: `${path.replace(/\/$/, "")}/${spelled(bytes)}`,
    isInDatabase: isInDatabase || isDatabase,
  }));
}

/** The place behind all links, with a closing separator. Latin-1 keeps every byte apart. */
function realPlace(location: Buffer): string {
  const place = realpathSync.native(location, "latin1");
  return place.endsWith(sep) ? place : place + sep;
}

/** `only` limits the folders that are entered directly below `location`. */
function filesIn(location: string, only?: string[]): InputFile[] {
  const top = { location: Buffer.from(location), path: pathOf(location), isInDatabase: false };
  const realTop = realPlace(top.location);
  const [files, folders, seen] = [[] as InputFile[], [top as Entry], new Set([realTop])];
  const add = (entry: Entry & { name: string }, folder: Entry) => {
    const [stats, place] = [statSync(entry.location), realPlace(entry.location)];
    const isOutside = !place.startsWith(realTop);
    if (stats.isFile()) files.push(new DiskFile(entry.location, entry.path, false, isOutside));
    const isWanted = folder !== top || (only?.includes(entry.name) ?? true);
    if (!stats.isDirectory() || !isWanted || entry.name.startsWith(".") || seen.has(place)) return;
    // A database's src/ may link to whole source trees. A link upwards would bring in all around.
    const leadsAway = folder.isInDatabase && !place.startsWith(realPlace(folder.location));
    if (realTop.startsWith(place) || (isOutside && leadsAway)) {
      return warn(`Skipped ${entry.path}: it is a link that leads out of the input.`);
    }
    seen.add(place);
    folders.push(entry);
  };
  for (const folder of folders) {
    const orReport = (own: Entry, step: () => void) => {
      try {
        step();
      } catch (error) {
        if (own === top) throw new Error(`${location}: ${whyUnreadable(error)}`);
        files.push(unreadable(own.path, error));
      }
    };
    orReport(folder, () => {
      for (const entry of entriesOf(folder)) orReport(entry, () => add(entry, folder));
    });
  }
  return files;
}
