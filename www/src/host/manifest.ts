/** A list of hosted files with their sizes, since static hosts list no folders. */

export const MANIFEST_NAME = "callscope.json";
const FORMAT = "callscope-manifest";
const VERSION = 1;
const MOST_PARTS = 100_000;

export interface ManifestFile {
  /** Relative to the manifest, with `/` between folders. Not percent-encoded. */
  path: string;
  size: number;
  /** If present, the file is stored as `PATH.part0`, `PATH.part1` and so on, of this size. */
  partSize?: number;
}

export function writeManifest(files: ManifestFile[]): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, files });
}

export function looksLikeManifest(head: string): boolean {
  return head.trimStart().startsWith("{") && head.includes(`"${FORMAT}"`);
}

export function readManifest(text: string): ManifestFile[] {
  const damaged = new Error("the manifest is damaged. Publish the experiment again.");
  let manifest: { version?: unknown; files?: unknown };
  try {
    manifest = JSON.parse(text);
  } catch {
    throw damaged;
  }
  if (typeof manifest.version === "number" && manifest.version > VERSION) {
    throw new Error("the manifest comes from a newer Callscope. Open it with that one.");
  }
  if (manifest.version !== VERSION || !Array.isArray(manifest.files)) throw damaged;
  if (!manifest.files.every(isSound)) throw damaged;
  return manifest.files;
}

function isSound(file: Partial<ManifestFile> | null): boolean {
  const { path, size = -1, partSize = Number.MAX_SAFE_INTEGER } = file ?? {};
  const staysInside =
    typeof path === "string" && path.split("/").every((name) => !["", ".", ".."].includes(name));
  const hasSizes = [size, partSize].every(Number.isSafeInteger) && size >= 0 && partSize > 0;
  return staysInside && hasSizes && size / partSize < MOST_PARTS;
}

/** The files that hold the bytes of `file` on the host. */
export function partsOf({ path, size, partSize }: ManifestFile): { path: string; size: number }[] {
  if (partSize === undefined) return [{ path, size }];
  return Array.from({ length: Math.max(Math.ceil(size / partSize), 1) }, (_, index) => ({
    path: `${path}.part${index}`,
    size: Math.min(partSize, size - index * partSize),
  }));
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
