/** Node's file system, as the core asks for it. A path is bytes, since a name need not be UTF-8. */

import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { isatty } from "node:tty";
import type { NodeFiles, NodeMetadata } from "../pkg/callscope";

const own = (path: Uint8Array) => Buffer.from(path);
/** Latin-1 keeps every byte apart, so `node:path` can work on such a path as text. */
const fromLatin1 = (path: string) => Buffer.from(path.replaceAll(sep, "/"), "latin1");
const realPath = (path: Uint8Array) => fs.realpathSync.native(own(path), "latin1");

export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Calls `transfer` again while a descriptor that doesn't block has nothing to give or take. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      sleep(2);
    }
  }
}

function described(stats: fs.BigIntStats): NodeMetadata {
  const kinds = [
    ["file", stats.isFile()],
    ["folder", stats.isDirectory()],
    ["link", stats.isSymbolicLink()],
    ["pipe", stats.isFIFO() || stats.isSocket()],
  ] as const;
  return {
    kind: kinds.find(([, isIt]) => isIt)?.[0] ?? "device",
    id: [BigInt.asUintN(64, stats.dev), BigInt.asUintN(64, stats.ino)],
    size: stats.size,
    modified: BigInt.asIntN(64, stats.mtimeNs),
    linkCount: stats.nlink,
    isOwn: stats.uid === BigInt(process.getuid?.() ?? stats.uid),
  };
}

export const NODE_FILES: NodeFiles = {
  absolute: (path) => Buffer.from(resolve(path).replaceAll(sep, "/")),
  realPath: (path) => fromLatin1(realPath(path)),
  metadata: (path, followsLink) =>
    described(
      followsLink
        ? fs.statSync(own(path), { bigint: true })
        : fs.lstatSync(own(path), { bigint: true }),
    ),
  linkTarget(path) {
    const folder = realPath(fromLatin1(dirname(own(path).toString("latin1"))));
    return fromLatin1(resolve(folder, fs.readlinkSync(own(path), "latin1")));
  },
  namesIn: (folder) => fs.readdirSync(own(folder), "buffer"),
  open: (path, flags) => fs.openSync(own(path), flags),
  temporary() {
    const folder = fs.mkdtempSync(join(tmpdir(), "callscope-"));
    const descriptor = fs.openSync(join(folder, "pipe"), "w+");
    fs.rmSync(folder, { recursive: true });
    return descriptor;
  },
  checkWritable: (path) => fs.accessSync(own(path), fs.constants.W_OK),
  copyPermissions(from, to) {
    const { uid, gid, mode } = fs.statSync(own(from));
    if (uid === 0 || process.getgroups?.().includes(gid)) fs.chownSync(own(to), uid, gid);
    fs.chmodSync(own(to), mode);
  },
  createFolder: (path) => void fs.mkdirSync(own(path), { recursive: true }),
  rename(from, to) {
    try {
      fs.renameSync(own(from), own(to));
    } catch (error) {
      // Windows has no code of its own for a folder that is in the way.
      const isInTheWay = process.platform === "win32" && fs.statSync(own(to)).isDirectory();
      throw isInTheWay ? Object.assign(error as Error, { code: "EEXIST" }) : error;
    }
  },
  removeEmptyFolder: (path) => fs.rmdirSync(own(path)),
  removeAll: (path) => fs.rmSync(own(path), { recursive: true, force: true, maxRetries: 3 }),
  read: (descriptor, offset, buffer) =>
    whenReady(() =>
      fs.readSync(descriptor, buffer, 0, Math.min(buffer.length, 1 << 30), offset ?? null),
    ),
  writeAll(descriptor, bytes) {
    for (let written = 0; written < bytes.length; ) {
      written += whenReady(() => fs.writeSync(descriptor, bytes, written));
    }
  },
  sync: fs.fsyncSync,
  describe: (descriptor) => described(fs.fstatSync(descriptor, { bigint: true })),
  isTerminal: isatty,
  close: fs.closeSync,
};
