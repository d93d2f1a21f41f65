/** A file on disk, as the core reads it. */

import {
  closeSync,
  fstatSync,
  openSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import type { HostFile } from "../pkg/callscope";

/** What the command knows of any of its inputs' files. */
export interface InputFile extends HostFile {
  /** The path by which the core knows the file. */
  path: string;
  argument?: string;
  /** A symbolic link led here, out of the input. */
  readonly isOutside?: boolean;
  /** Why it can't be read, if that is known beforehand. */
  readonly failure?: string;
  read(start: number, length: number): Uint8Array;
}

/** A database may have more files than a process may hold open, so only the last one stays open. */
let lastOpened: { file: DiskFile; descriptor: number } | undefined;

/** The message says what has happened to a pinned file, and gives no advice. */
export class FileChanged extends Error {}

export class DiskFile implements InputFile {
  readonly size: number;
  readonly #stats: Stats;
  /** Where the file lay behind all links when it was pinned. */
  #pinnedPlace: string | undefined;

  /** `location` is in bytes where a name is not UTF-8. */
  constructor(
    readonly location: string | Buffer,
    public path: string,
    readonly chosen: boolean,
    readonly isOutside = false,
  ) {
    this.#stats = statSync(location);
    this.size = this.#stats.size;
  }

  /**
   * From now on, a read gives the bytes of the very file that was found, or fails. A file that is
   * passed on to others needs this, since its path may later lead to anything.
   */
  pin(): void {
    this.#pinnedPlace ??= realpathSync.native(this.location, "latin1");
  }

  /** Throws unless the path of a pinned file still leads to it, and it is as it was. */
  checkUnchanged(): void {
    if (this.#pinnedPlace === undefined) return;
    let place: string;
    let stats: Stats;
    try {
      place = realpathSync.native(this.location, "latin1");
      stats = statSync(this.location);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ENOTDIR") throw new FileChanged("a folder above it was replaced by a file");
      if (code === "ENOENT") throw new FileChanged("it was removed");
      throw new Error(whyUnreadable(error));
    }
    if (place !== this.#pinnedPlace) {
      throw new FileChanged("it, or a folder above it, was replaced by a symbolic link");
    }
    this.#checkStats(stats);
  }

  #checkStats(stats: Stats): void {
    if (!stats.isFile()) throw new FileChanged("it was replaced by something that is no file");
    const fields = ["dev", "ino", "size", "mtimeMs"] as const;
    if (fields.some((field) => stats[field] !== this.#stats[field])) {
      throw new FileChanged("it was overwritten");
    }
  }

  request(): boolean {
    return true;
  }

  read(start: number, length: number): Uint8Array {
    if (lastOpened?.file !== this) {
      const descriptor = this.#open();
      if (lastOpened) closeSync(lastOpened.descriptor);
      lastOpened = { file: this, descriptor };
    }
    const bytes = readAt(lastOpened.descriptor, start, Math.min(length, this.size - start));
    // The path may have changed between its check and the opening. The descriptor can't.
    if (this.#pinnedPlace !== undefined) this.#checkStats(fstatSync(lastOpened.descriptor));
    return bytes;
  }

  #open(): number {
    this.checkUnchanged();
    try {
      return openSync(this.location, "r");
    } catch (error) {
      throw new Error(whyUnreadable(error));
    }
  }
}

export function readAt(descriptor: number, start: number, length: number): Uint8Array {
  const buffer = Buffer.allocUnsafe(Math.max(length, 0));
  return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
}

export function whyUnreadable(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "EACCES" || code === "EPERM") return "you have no permission to read it.";
  if (code === "ENOENT") return "it is gone, or is a link that leads nowhere.";
  if (code === "ELOOP") return "it is a link that leads in a circle.";
  return `it can't be read (${message}).`;
}

/** A folder or a link that can't be read. The core reports it like any file that fails. */
export function unreadable(path: string, error: unknown): InputFile {
  const failure = whyUnreadable(error);
  const read = () => {
    throw new Error(failure);
  };
  return { path, chosen: false, size: undefined, failure, request: () => true, read };
}
