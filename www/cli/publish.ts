/**
 * `callscope publish`: writes a static site, or adds an experiment to one.
 *
 * Nothing that a link can point at is ever changed. New files are written under another name and
 * then renamed, the list and the page last, so that an interrupted run leaves the site whole.
 */

import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import type { HostFile, RunOptions } from "../pkg/callscope";
import { writeFragment } from "../src/host/link";
import { load } from "../src/host/load";
import {
  MANIFEST_NAME,
  type ManifestFile,
  originOf,
  partsOf,
  readSite,
  SITE_MARKER,
  type SiteEntry,
  writeManifest,
  writeSite,
} from "../src/host/manifest";
import { Traffic } from "../src/host/traffic";
import { counted, summary } from "../src/page/wording";
import { filesOnDisk } from "./disk";
import { indexesOf } from "./indexes";
import { pieces } from "./resource";
import { type SharedFile, sharedFiles } from "./shared-files";
import { siteFiles, startCore } from "./site";
import { warn } from "./terminal";
import { RUN_FLAGS, runOptions } from "./viewing";

/** GitHub refuses a file above 100 MiB, and warns of one above 50. */
const LARGEST_FILE = 100e6;
const PART_SIZE = 50e6;
const LARGEST_GITHUB_SITE = 1e9;
const STAGING_PREFIX = ".callscope-unfinished-";

export async function publish(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...RUN_FLAGS, out: { type: "string" }, "no-source": { type: "boolean" } },
  });
  if (positionals.length === 0 || !values.out) {
    throw new Error("Name a profile and a folder: callscope publish INPUT --out DIR");
  }
  const site = resolve(values.out);
  experimentsIn(site);

  startCore();
  const inputs = filesOnDisk(positionals, "freely").filter(
    (file) => file.chosen || !resolve(file.path).startsWith(site + sep),
  );
  const all = sharedFiles(inputs, values.labels).filter(
    ({ isSource }) => !(isSource && values["no-source"]),
  );
  const { overview, used } = await check(asPublished(all), runOptions(values));
  // The runs that --where leaves out must not become public.
  const files = values.where ? all.filter(({ path }) => used.has(path)) : all;
  const options = runOptions({ ...values, where: undefined });
  const indexes = indexesOf(asPublished(files));
  const sourceCount = files.filter(({ isSource }) => isSource).length;
  if (sourceCount > 0) {
    console.log(
      `Copying ${counted(sourceCount, "source file")} from the database. --no-source leaves them out.`,
    );
  }

  const staging = makeStagingFolder(site);
  const place = (path: string, content: string | Uint8Array) => {
    writeFileSync(join(staging, "next"), content);
    move(join(staging, "next"), join(site, path));
  };
  try {
    const names = [...new Set(files.map(({ path }) => path.split("/")[0] ?? ""))];
    const slug = names[0]?.replace(/[^\w-]+/g, "-").slice(0, 40);
    const folder = `data/${slug}-${copyExperiment(files, indexes, options, join(staging, "experiment"))}`;
    if (!existsSync(join(site, folder))) move(join(staging, "experiment"), join(site, folder));

    const viewer = siteFiles();
    for (const [path, location] of viewer)
      if (path !== "index.html") place(path, readFileSync(location));
    // Without this file, GitHub Pages leaves out every file whose name starts with an underscore.
    place(".nojekyll", "");
    const name = names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", ");
    const description = (overview.title === name ? "" : `${overview.title} · `) + summary(overview);
    const entry = { folder, name, description, published: new Date().toISOString().slice(0, 10) };
    const earlier = experimentsIn(site);
    place(
      MANIFEST_NAME,
      writeSite(earlier.some((other) => other.folder === folder) ? earlier : [...earlier, entry]),
    );
    const page = readFileSync(viewer.get("index.html") ?? "", "utf8");
    place("index.html", page.replace("<title>", `<meta name="${SITE_MARKER}" />\n    <title>`));

    console.log(`Published in ${values.out}. Put that folder on any static host.`);
    console.log(
      `This experiment is at index.html${writeFragment({ addresses: [`${folder}/`], state: undefined })}`,
    );
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  if (files.reduce((sum, { file }) => sum + file.size, 0) > LARGEST_GITHUB_SITE) {
    warn("This is more than the 1 GB that a site on GitHub Pages may have. Other hosts take it.");
  }
}

/** The very files that will be copied, as the page will see them. */
function asPublished(files: SharedFile[]): HostFile[] {
  return files.map(({ path, argument, file }) => ({
    path,
    ...originOf({ path, argument, size: file.size }),
    size: file.size,
    request: () => true,
    read: (start: number, length: number) => file.read(start, length),
  }));
}

async function check(files: HostFile[], options: RunOptions | undefined) {
  const session = await load(
    files.map((file) => ({ ...file, options })),
    new Traffic(),
  );
  while (session.isRebuilding()) session.work();
  const overview = session.overview();
  for (const notice of overview.notices) warn(notice);
  const used = new Set(session.usedOrigins());
  session.free();
  return { overview, used };
}

function experimentsIn(site: string): SiteEntry[] {
  const [list, page] = [join(site, MANIFEST_NAME), join(site, "index.html")];
  if (existsSync(page) && !readFileSync(page, "utf8").includes("<title>Callscope</title>")) {
    throw new Error(
      `${page} is not Callscope's, and would be overwritten. Publish into another folder.`,
    );
  }
  return existsSync(list) ? readSite(readFileSync(list, "utf8")) : [];
}

/**
 * Makes a folder for unfinished files, and removes such folders that interrupted runs left behind.
 */
function makeStagingFolder(site: string): string {
  mkdirSync(site, { recursive: true });
  for (const name of readdirSync(site).filter((name) => name.startsWith(STAGING_PREFIX))) {
    if (!isRunning(Number(name.slice(STAGING_PREFIX.length))))
      rmSync(join(site, name), { recursive: true });
  }
  const staging = join(site, STAGING_PREFIX + process.pid);
  mkdirSync(staging);
  return staging;
}

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

/** Returns a digest of the content, so that other data never gets the same address. */
function copyExperiment(
  files: SharedFile[],
  indexes: SharedFile[],
  options: RunOptions | undefined,
  folder: string,
): string {
  const digest = createHash("sha256");
  const copy = ({ path, argument, file }: SharedFile) => {
    const entry: ManifestFile = {
      path,
      argument,
      size: file.size,
      partSize: file.size > LARGEST_FILE ? PART_SIZE : undefined,
    };
    for (const [index, part] of partsOf(entry).entries()) {
      mkdirSync(dirname(join(folder, part.path)), { recursive: true });
      const descriptor = openSync(join(folder, part.path), "wx");
      for (const bytes of pieces(file, index * PART_SIZE, index * PART_SIZE + part.size)) {
        writeFileSync(descriptor, bytes);
        digest.update(bytes);
      }
      closeSync(descriptor);
    }
    return entry;
  };
  const manifest = writeManifest({
    files: files.map(copy),
    indexes: indexes.length > 0 ? indexes.map(copy) : undefined,
    options,
  });
  writeFileSync(join(folder, MANIFEST_NAME), manifest, { flag: "wx" });
  return digest.update(manifest).digest("hex").slice(0, 10);
}
