/**
 * `callscope publish`: writes a static site, or adds an experiment to one.
 *
 * Nothing that a link can point at is ever changed. New files are written under another name and
 * then renamed, the list and the page last, so that an interrupted run leaves the site whole.
 */

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import type { HostFile, RunOptions } from "../pkg/callscope";
import { writeFragment } from "../src/host/link";
import { load } from "../src/host/load";
import {
  idOf,
  MANIFEST_NAME,
  type ManifestFile,
  originOf,
  publishedFolder,
  SITE_MARKER,
  type SiteEntry,
  writeSite,
} from "../src/host/manifest";
import { Traffic } from "../src/host/traffic";
import { counted, summary } from "../src/page/wording";
import { pageFiles, startCore } from "./built-page";
import { filesOnDisk } from "./disk";
import { checkParts, copyExperiment } from "./experiment-copy";
import { checkedName, listOf, storedPaths } from "./experiments";
import { indexesOf } from "./indexes";
import { type SharedFile, sharedFiles } from "./shared-files";
import { warnOfLargeFiles, warnOfPublicRuns, warnOfPublicSource } from "./site-warnings";
import { byteSize, warn } from "./terminal";
import { RUN_FLAGS, runOptions } from "./viewing";
import { changeSite, type LockedSite } from "./work-folder";

const LARGEST_GITHUB_SITE = 1e9;
/** The name of the experiment's copy in the work folder. */
const DRAFT = "experiment";

export async function publish(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...RUN_FLAGS,
      out: { type: "string" },
      name: { type: "string" },
      "no-source": { type: "boolean" },
      "part-size": { type: "string" },
    },
  });
  const site = values.out;
  if (positionals.length === 0 || !site) {
    throw new Error("Name a profile and a folder: callscope publish INPUT --out DIR");
  }
  const givenName = values.name === undefined ? undefined : checkedName(values.name);
  const partSize = byteSize("--part-size", values["part-size"]);
  checkSite(site);

  startCore();
  const inputs = filesOnDisk(positionals, "freely").filter(
    (file) => file.chosen || !resolve(file.path).startsWith(resolve(site) + sep),
  );
  const found = sharedFiles(inputs, values.labels);
  const allowed = found.filter(({ isSource }) => !(isSource && values["no-source"]));
  const { overview, used } = await check(asPublished(allowed), runOptions(values));
  // The runs that --where leaves out must not become public.
  const files = values.where ? allowed.filter(({ path }) => used.has(path)) : allowed;
  const options = runOptions({ ...values, where: undefined });
  const content = { files, indexes: indexesOf(asPublished(files)), options, partSize };
  checkParts(content);
  const sourceCount = files.filter(({ isSource }) => isSource).length;
  if (sourceCount > 0) {
    console.log(
      `Copying ${counted(sourceCount, "source file")} from the database. --no-source leaves them out.`,
    );
  }

  const names = [...new Set(files.map(({ path }) => path.split("/")[0] ?? ""))];
  const name =
    givenName ?? (names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", "));
  const description = (overview.title === name ? "" : `${overview.title} · `) + summary(overview);
  mkdirSync(site, { recursive: true });
  const folder = await changeSite(site, async (work) => {
    const { id, stored } = await copyExperiment(content, work.pathOf(DRAFT));
    const folder = publishedFolder(names[0] ?? "", id);
    await work.withLock((locked) => {
      const list = withEntry(listOf(site), { folder, name, description }, givenName);
      placeExperiment(site, folder, stored, locked);
      placeViewerAndList(list, locked);
    });
    return folder;
  });

  console.log(`Published in ${site} as ${idOf(folder)}. Put that folder on any static host.`);
  console.log(
    `This experiment is at index.html${writeFragment({ addresses: [`${folder}/`], state: undefined })}`,
  );
  if (values["no-source"]) warnOfPublicSource(site, found);
  if (values.where)
    warnOfPublicRuns(
      site,
      allowed.filter(({ path }) => !used.has(path)),
    );
  if (partSize !== undefined) warnOfLargeFiles(site, partSize, new Set(pageFiles().keys()));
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

/** Throws if the folder has a page or a list that publishing would destroy. */
function checkSite(site: string): void {
  const page = resolve(site, "index.html");
  if (existsSync(page) && !readFileSync(page, "utf8").includes("<title>Callscope</title>")) {
    throw new Error(
      `${page} is not Callscope's, and would be overwritten. Publish into another folder.`,
    );
  }
  listOf(site);
}

/** The same data keeps its one entry. Only a name that the user gives replaces the earlier name. */
function withEntry(
  list: SiteEntry[],
  entry: Omit<SiteEntry, "published">,
  givenName: string | undefined,
): SiteEntry[] {
  const isSame = ({ folder }: SiteEntry) => folder === entry.folder;
  if (list.some(isSame)) {
    return list.map((other) =>
      isSame(other) ? { ...other, name: givenName ?? other.name } : other,
    );
  }
  const now = new Date().toISOString();
  return [...list, { ...entry, published: now.slice(0, 10), time: now.slice(11, 19) }];
}

function placeExperiment(site: string, folder: string, stored: ManifestFile[], locked: LockedSite) {
  if (!existsSync(join(site, folder))) return locked.moveIn(DRAFT, folder);
  // A removal leaves a folder with only some of its files if it is killed, or finds others there.
  for (const path of storedPaths(stored)) {
    if (!existsSync(join(site, folder, path)))
      locked.moveIn(`${DRAFT}/${path}`, `${folder}/${path}`);
  }
}

function placeViewerAndList(list: SiteEntry[], locked: LockedSite): void {
  const viewer = pageFiles();
  for (const [path, location] of viewer) {
    if (path !== "index.html") locked.write(path, readFileSync(location));
  }
  // Without this file, GitHub Pages leaves out every file whose name starts with an underscore.
  locked.write(".nojekyll", "");
  locked.write(MANIFEST_NAME, writeSite(list));
  const page = readFileSync(viewer.get("index.html") ?? "", "utf8");
  locked.write(
    "index.html",
    page.replace("<title>", `<meta name="${SITE_MARKER}" />\n    <title>`),
  );
}
