/** A file on disk, as the core reads it. */

import { closeSync, openSync, readSync, statSync } from "node:fs";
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

export class DiskFile implements InputFile {
  readonly size: number;

  /** `location` is in bytes where a name is not UTF-8. */
  constructor(
    readonly location: string | Buffer,
    public path: string,
    readonly chosen: boolean,
    readonly isOutside = false,
  ) {
    this.size = statSync(location).size;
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
    return readAt(lastOpened.descriptor, start, Math.min(length, this.size - start));
  }

  #open(): number {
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
