/** The indexes that `publish` writes beside the profiles. */

import { FoundProfiles, type HostFile } from "../pkg/callscope";
import { inMemory } from "./resource";
import type { SharedFile } from "./shared-files";
import { warn } from "./terminal";

/** A profile of fewer bytes than this opens as fast without an index. */
const SMALLEST_INDEXED = 1e6;

export function indexesOf(files: HostFile[]): SharedFile[] {
  const found = new FoundProfiles(files);
  const sizes = new Map(files.map(({ path, size }) => [path, size ?? 0]));
  const profiles = found.profiles();
  return profiles.flatMap(({ name, files: own, hasFullIndex }, position) => {
    const size = own.reduce((sum, file) => sum + (sizes.get(found.hostPath(file) ?? "") ?? 0), 0);
    // The page shows no preview of several profiles.
    const isUseful = profiles.length === 1 || hasFullIndex;
    if (size < SMALLEST_INDEXED || !isUseful) return [];
    const pieces: Uint8Array[] = [];
    try {
      console.log(`Writing an index of ${name}.`);
      found.writeIndex(position, (bytes) => pieces.push(bytes));
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) throw error;
      warn(`${name} is published without an index. ${(error as Error).message}`);
      return [];
    }
    const file = inMemory(Buffer.concat(pieces));
    return [{ path: `${found.path(own[0] ?? 0)}.index`, file, isSource: false }];
  });
}
