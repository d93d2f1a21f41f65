/**
 * The two lists that a static host can't make itself: an experiment's files, and a site's
 * experiments. Published sites outlive releases, so every version of them must stay readable.
 * The command writes them, in `src/host/manifest.rs`.
 */

import type { RunOptions } from "../../pkg/callscope";

export const MANIFEST_NAME = "callscope.json";
const FORMATS = { manifest: "callscope-manifest", site: "callscope-site" };
const VERSION = 1;
/** The `name` of the `<meta>` by which a published page knows that it has a list. */
export const SITE_MARKER = "callscope-site";
const MOST_PARTS = 100_000;
/** An experiment's id is this many hexadecimal digits of the digest of its content. */
const ID_LENGTH = 10;
const PUBLISHED_FOLDER = new RegExp(`^data/[\\w-]*-[0-9a-f]{${ID_LENGTH}}$`);

export interface ManifestFile {
  /** The path is relative to the manifest, with `/` between folders. It is not percent-encoded. */
  path: string;
  size: number;
  /** The start of the path that the publisher gave as one input. By default it is the first name. */
  argument?: string;
  /** If present, the file is stored as `PATH.part0`, `PATH.part1` and so on, of this size. */
  partSize?: number;
}

export interface SiteEntry {
  /** The folder of the experiment's manifest, relative to the site. */
  folder: string;
  name: string;
  description: string;
  /** The date in UTC, as `YYYY-MM-DD`. */
  published: string;
  /** The time of that day in UTC, as `HH:MM:SS`. Older sites lack it. */
  time?: string;
  /** The folder of the study that it is a step of. */
  study?: string;
}

export interface Manifest {
  files: ManifestFile[];
  indexes?: ManifestFile[];
  options?: RunOptions;
}

export function originOf({ path, argument = path.split("/")[0] ?? "" }: ManifestFile) {
  return { argument, chosen: path === argument, isListed: true };
}

/** What tells an experiment from the others of its site. One that was listed by hand has only its folder. */
export function idOf(folder: string): string {
  return PUBLISHED_FOLDER.test(folder) ? folder.slice(-ID_LENGTH) : folder;
}

export function publishedWhen({ published, time }: SiteEntry): string {
  return typeof time === "string" ? `${published} ${time} UTC` : published;
}

export function kindOfList(head: string): keyof typeof FORMATS | undefined {
  if (!head.trimStart().startsWith("{")) return undefined;
  // An experiment or a file may be named like a format, so the key must match too.
  const isOf = (format: string) => new RegExp(`"format"\\s*:\\s*"${format}"`).test(head);
  return (["manifest", "site"] as const).find((kind) => isOf(FORMATS[kind]));
}

export function readManifest(text: string): Manifest & { indexes: ManifestFile[] } {
  const isSound = ({
    path,
    argument = "",
    size = -1,
    partSize = Number.MAX_SAFE_INTEGER,
  }: Partial<ManifestFile>) => {
    const hasSizes = [size, partSize].every(Number.isSafeInteger) && size >= 0 && partSize > 0;
    return (
      staysInside(path) && typeof argument === "string" && hasSizes && size / partSize < MOST_PARTS
    );
  };
  return {
    files: readList(text, "files", isSound),
    indexes: readList(text, "indexes", isSound, []),
    // The core checks the options.
    options: JSON.parse(text).options,
  };
}

export function readSite(text: string): SiteEntry[] {
  return readList<SiteEntry>(
    text,
    "experiments",
    ({ folder, name, description, published }) =>
      staysInside(folder) &&
      [name, description, published].every((field) => typeof field === "string"),
  );
}

function readList<T>(
  text: string,
  key: string,
  isSound: (entry: Partial<T>) => boolean,
  absent?: T[],
): T[] {
  const damaged = new Error(`${MANIFEST_NAME} is damaged. Publish into a new folder.`);
  let list: Record<string, unknown>;
  try {
    list = JSON.parse(text) ?? {};
  } catch {
    throw damaged;
  }
  if (typeof list.version === "number" && list.version > VERSION) {
    throw new Error(`${MANIFEST_NAME} comes from a newer Callscope. Use that one.`);
  }
  const entries = list[key] ?? absent;
  if (list.version !== VERSION || !Array.isArray(entries)) throw damaged;
  if (!entries.every((entry) => isSound(entry ?? {}))) throw damaged;
  return entries;
}

function staysInside(path: unknown): boolean {
  return (
    typeof path === "string" && path.split("/").every((name) => !["", ".", ".."].includes(name))
  );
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
