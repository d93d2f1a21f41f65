/** The file that `--out` names. */

import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { INTERRUPTS, print, writerTo } from "./terminal";

type Fill = (write: (bytes: Uint8Array) => void) => void;

export function isSameFile(a: Stats | undefined, b: Stats | undefined): boolean {
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** Writes through links and to devices, as a shell's `>` does. */
export async function writeOutput(out: string, fill: Fill): Promise<void> {
  const target = out === "-" ? undefined : statSync(out, { throwIfNoEntry: false });
  // Opening /dev/stdout anew would empty a file that the shell appends to.
  if (out === "-" || isSameFile(target, fstatSync(1))) return fill(print);
  if (target) accessSync(out, constants.W_OK);
  const path = target && !target.isFile() ? undefined : behindLinks(out);
  if (path !== undefined && canBeReplaced(path, target)) return await replace(path, target, fill);
  const descriptor = openSync(out, "w");
  try {
    fill(writerTo(descriptor));
  } finally {
    closeSync(descriptor);
  }
}

/** Where a write to `path` lands. That file need not exist yet, and its folder is made. */
function behindLinks(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? behindLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** A new file in its place would lose its other names, or its owner. */
function canBeReplaced(path: string, target: Stats | undefined): boolean {
  if (!target) return true;
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch {
    return false;
  }
  return target.nlink === 1 && target.uid === (process.getuid?.() ?? target.uid);
}

/** A failure or an interrupt leaves neither half a file nor a draft, and the earlier file stays. */
async function replace(path: string, earlier: Stats | undefined, fill: Fill): Promise<void> {
  const draft = join(dirname(path), `.callscope-${process.pid}.part`);
  let interrupt: NodeJS.Signals | undefined;
  const note = (signal: NodeJS.Signals) => {
    interrupt = signal;
  };
  for (const signal of INTERRUPTS) process.on(signal, note);
  try {
    const descriptor = openSync(draft, "w");
    try {
      if (earlier) copyPermissions(earlier, descriptor);
      fill(writerTo(descriptor));
    } finally {
      closeSync(descriptor);
    }
    // Signals are delivered once a turn of the event loop, and this may be the end of a turn.
    await setImmediate();
    await setImmediate();
    if (!interrupt) renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
    for (const signal of INTERRUPTS) process.off(signal, note);
    if (interrupt) process.kill(process.pid, interrupt);
  }
}

function copyPermissions({ uid, gid, mode }: Stats, descriptor: number): void {
  const mayGiveGroup = uid === 0 || process.getgroups?.().includes(gid);
  if (mayGiveGroup && fstatSync(descriptor).gid !== gid) fchownSync(descriptor, uid, gid);
  fchmodSync(descriptor, mode);
}
