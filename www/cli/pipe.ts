/** Standard input and named pipes, which give their bytes only once. */

import { mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type InputFile, readAt } from "./disk-file";
import { whenReady } from "./terminal";

/** How the core will read a file: from its start to its end, or any part at any time. */
export type Reading = "once" | "freely";

/** This much of the start is kept, since detecting a format reads it several times. */
const KEPT = 32 << 20;

/** Fills `buffer`, unless the pipe ends first. */
function next(descriptor: number, buffer: Buffer): Buffer {
  let filled = 0;
  for (let count = 1; count > 0 && filled < buffer.length; filled += count) {
    count = whenReady(() => readSync(descriptor, buffer, filled, buffer.length - filled, null));
  }
  return buffer.subarray(0, filled);
}

/** The core jumps about in a zip or a plain tar file. */
function isArchive(start: Buffer): boolean {
  return (
    start.toString("latin1", 0, 4) === "PK\x03\x04" ||
    start.toString("latin1", 257, 262) === "ustar"
  );
}

export function pipeFile(descriptor: number, path: string, reading: Reading): InputFile {
  const start = next(descriptor, Buffer.allocUnsafe(KEPT));
  const file = { path, chosen: true, request: () => true };
  if (start.length < KEPT) {
    return { ...file, size: start.length, read: (at, length) => start.subarray(at, at + length) };
  }
  const isStreamed = reading === "once" && !isArchive(start);
  return { ...file, ...(isStreamed ? streamed(descriptor, start) : spooled(descriptor, start)) };
}

type Content = Pick<InputFile, "size" | "read">;

function streamed(descriptor: number, start: Buffer): Content {
  // The core copies what it is given, so one buffer serves every read.
  const buffer = Buffer.allocUnsafe(1 << 20);
  let position = start.length;
  const read = (at: number, length: number) => {
    if (at < start.length) return start.subarray(at, at + length);
    if (at !== position) {
      throw new Error("it must be read twice, and a pipe can't be. Save it as a file.");
    }
    const bytes = next(descriptor, buffer.subarray(0, length));
    position += bytes.length;
    return bytes;
  };
  return { size: undefined, read };
}

/** Copies the pipe to a temporary file. That has no name, so nothing is left however we end. */
function spooled(descriptor: number, start: Buffer): Content {
  const folder = mkdtempSync(join(tmpdir(), "callscope-"));
  const copy = openSync(join(folder, "pipe"), "w+");
  rmSync(folder, { recursive: true });
  let size = 0;
  for (let bytes = start; bytes.length > 0; bytes = next(descriptor, start)) {
    writeFileSync(copy, bytes);
    size += bytes.length;
  }
  return { size, read: (at, length) => readAt(copy, at, Math.min(length, size - at)) };
}
