/** The files on disk that the user's inputs stand for. */

import {
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { HostFile } from "../pkg/callscope";
import { databaseFileNames, databaseFormats } from "../src/host/databases";

/** A database may have more files than a process may hold open, so only the last one stays open. */
let lastOpened: { path: string; descriptor: number } | undefined;

export class DiskFile implements HostFile {
  /** The path by which the core knows the file. */
  path: string;
  argument: string | undefined;
  readonly size: number;
  /** The content of a pipe, which can be read only once. */
  readonly #piped: Uint8Array | undefined;

  /** `isOutside` says that a symbolic link led here, out of the input. */
  constructor(
    readonly location: string,
    readonly chosen: boolean,
    readonly isOutside = false,
  ) {
    const stats = statSync(location);
    this.path = location.replaceAll(sep, "/");
    this.#piped =
      stats.isFIFO() || stats.isSocket()
        ? readFileSync(location === "/dev/stdin" ? 0 : location)
        : undefined;
    this.size = this.#piped?.length ?? stats.size;
  }

  request(): boolean {
    return true;
  }

  read(start: number, length: number): Uint8Array {
    if (this.#piped) return this.#piped.subarray(start, start + length);
    if (lastOpened?.path !== this.location) {
      const descriptor = openSync(this.location, "r");
      if (lastOpened) closeSync(lastOpened.descriptor);
      lastOpened = { path: this.location, descriptor };
    }
    const buffer = Buffer.allocUnsafe(Math.max(Math.min(length, this.size - start), 0));
    return buffer.subarray(0, readSync(lastOpened.descriptor, buffer, 0, buffer.length, start));
  }
}

export function filesOnDisk(inputs: string[]): DiskFile[] {
  const repeats = new Map<string, number>();
  const files = inputs.flatMap((input) => {
    const count = repeats.get(resolve(input)) ?? 0;
    repeats.set(resolve(input), count + 1);
    // An input that is given twice is two inputs, so its files need two spellings of their paths.
    const start = "/.".repeat(count);
    const argument = start + resolve(input).replaceAll(sep, "/");
    return filesOf(input).map((file) => Object.assign(file, { path: start + file.path, argument }));
  });
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

function filesOf(input: string): DiskFile[] {
  const location = resolve(input);
  const stats = statSync(location, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${input}: there is no such file or folder.`);
  if (stats.isDirectory()) {
    const inside = filesIn(location);
    if (inside.length === 0) throw new Error(`${input}: the folder is empty.`);
    return inside;
  }
  const isOfDatabase = databaseFileNames().includes(basename(location));
  const subfolders = databaseFormats().flatMap((format) => format.subfolders);
  const rest = isOfDatabase ? filesIn(dirname(location), subfolders) : [];
  return [...rest, new DiskFile(location, true)];
}

/** `only` limits the folders that are entered directly below `top`. */
function filesIn(top: string, only?: string[]): DiskFile[] {
  const realTop = join(realpathSync(top), sep);
  const [files, folders, seen] = [[] as DiskFile[], [top], new Set<string>()];
  for (const folder of folders) {
    const realFolder = realpathSync(folder);
    if (seen.has(realFolder)) continue;
    seen.add(realFolder);
    for (const name of readdirSync(folder).sort()) {
      const location = join(folder, name);
      const stats = statOrNothing(location);
      if (!stats?.isFile() && !stats?.isDirectory()) continue;
      const isOutside = !realpathSync.native(location).startsWith(realTop);
      const isWanted = !name.startsWith(".") && (folder !== top || (only?.includes(name) ?? true));
      if (stats.isFile()) files.push(new DiskFile(location, false, isOutside));
      else if (isWanted && (!isOutside || folder === top)) folders.push(location);
    }
  }
  return files;
}

/** Gives nothing for a symbolic link that leads nowhere, or in a circle. */
function statOrNothing(location: string) {
  try {
    return statSync(location);
  } catch {
    return undefined;
  }
}
