/** Finds out what is at an address: a file, a manifest, or a database folder. */

import { databaseFileNames, databaseFormats } from "./databases";
import { HostedFile, withPath } from "./hosted-file";
import { HEAD, HostedObject } from "./hosted-object";
import { KERNEL_ORIGIN } from "./kernel";
import {
  encodePath,
  kindOfList,
  MANIFEST_NAME,
  originOf,
  partsOf,
  readManifest,
  readSite,
} from "./manifest";
import type { Traffic } from "./traffic";
import { type Cause, HostError, hasCause, httpAddress, mayBeAbsent } from "./transfer";

/** The address of each database that has no manifest, keyed by one of its files. */
const bareFolders = new WeakMap<object, { url: URL; signsOfAbsence: Cause[] }>();

/**
 * Looks for `path` in each database among `files` that has no manifest. The path must not lead out
 * of the database's folder.
 */
export async function unlistedFile(
  files: object[],
  path: string,
  traffic: Traffic,
): Promise<HostedFile | undefined> {
  for (const { url, signsOfAbsence } of files.flatMap((file) => bareFolders.get(file) ?? [])) {
    const answer = await probe(beside(url, path), { traffic, isThorough: false });
    if (answer instanceof HostedFile) return answer;
    if (!hasCause(answer, ...signsOfAbsence)) throw answer;
  }
  return undefined;
}

/** The files at all `addresses`. Relative ones are resolved against `page`. */
export async function filesAtAll(
  addresses: string[],
  page: string | undefined,
  traffic: Traffic,
): Promise<HostedFile[]> {
  const urls = [...new Set(addresses)].map((address) => httpAddress(address, page));
  // Most guessed names don't exist, so requests are retried only if the whole search has failed.
  const find = (url: URL) =>
    filesAt(url, { traffic, isThorough: false }).catch((error) => {
      if (!hasCause(error, "silent")) throw error;
      return filesAt(url, { traffic, isThorough: true });
    });
  // Among several addresses, one that fails becomes a file that can't be read. The core then names
  // it, and opens the rest.
  const findAmongMany = (url: URL) =>
    find(url).catch((error: Error) => {
      const object = new HostedObject(url, undefined, traffic);
      object.failure = new Error(error.message.replace(`${displayed(url)}: `, ""));
      return [new HostedFile(displayed(url), true, [object], traffic)];
    });
  return (await Promise.all(urls.map(urls.length > 1 ? findAmongMany : find))).flat();
}

interface ProbeOptions {
  traffic: Traffic;
  isThorough: boolean;
}

async function filesAt(url: URL, options: ProbeOptions): Promise<HostedFile[]> {
  const name = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
  if (name === "") return await folderAt(url, options);
  if (databaseFileNames().includes(name)) return await databaseAt(url, options, name);
  const file = await probe(url, options);
  if (!(file instanceof Error)) return (await manifestFiles(file, url, options)) ?? [file];
  // Hosts answer a folder without its closing slash with a listing, a refusal or "not found".
  if (!mayBeAbsent(file)) throw file;
  const folder = new URL(url);
  folder.pathname += "/";
  return await folderAt(folder, options).catch((error) => {
    throw error instanceof NoProfileFound ? file : error;
  });
}

class NoProfileFound extends HostError {}

async function folderAt(folder: URL, options: ProbeOptions): Promise<HostedFile[]> {
  const url = beside(folder, MANIFEST_NAME);
  const manifest = await probe(url, options);
  if (manifest instanceof Error && !mayBeAbsent(manifest)) throw manifest;
  const listed =
    manifest instanceof Error ? undefined : await manifestFiles(manifest, url, options);
  if (listed) return listed;
  return await databaseAt(folder, options).catch((error) => {
    // A host that answers 404 for the other names has not said that the manifest is missing.
    const isHidden = hasCause(error, "absent") && hasCause(manifest, "silent", "refused");
    throw error instanceof NoProfileFound && isHidden ? manifest : error;
  });
}

/**
 * How a host says that a file is missing, to judge by its `answers` for names of which some can't
 * be there. One that says 404 means something else by a refusal or by silence.
 */
function signsOfAbsenceIn(answers: (HostedFile | Error)[]): Cause[] {
  const causes = answers.flatMap((answer) => (answer instanceof HostError ? [answer.reason] : []));
  return causes.includes("absent") ? ["absent"] : ["absent", ...causes];
}

/** A host lists no folder, so without a manifest only files of the usual names can be found. */
async function databaseAt(url: URL, options: ProbeOptions, named?: string): Promise<HostedFile[]> {
  const [formats, names] = [databaseFormats(), databaseFileNames()];
  const probeAll = (paths: string[]) =>
    Promise.all(paths.map((path) => probe(beside(url, path), options)));
  const taxonomies = probeAll(formats.flatMap(({ taxonomy }) => taxonomy ?? []));
  const answers = await probeAll(names);
  const has = (name: string) => answers[names.indexOf(name)] instanceof HostedFile;
  const needed = [named, ...formats.flatMap(({ main, required }) => (has(main) ? required : []))];
  const signsOfAbsence = signsOfAbsenceIn(answers);
  for (const [index, answer] of answers.entries()) {
    const isNeeded = needed.includes(names[index]);
    const isLost = hasCause(answer, "silent") && !signsOfAbsence.includes("silent");
    if (answer instanceof Error && (isNeeded || isLost || !mayBeAbsent(answer))) throw answer;
  }
  // Where only a required file is there, the core says that the main file is missing.
  const format =
    formats.find(({ main }) => has(main)) ?? formats.find(({ required }) => required.some(has));
  if (!format) {
    const other = answers.find((answer) => !hasCause(answer, "absent"));
    if (other instanceof HostError) throw new NoProfileFound(other.reason, other.message);
    const sought = [MANIFEST_NAME, ...formats.map(({ main }) => main)].join(", ");
    const message = `none of ${sought} was found there (404). Check the address.`;
    throw new NoProfileFound("absent", `${displayed(url)}: ${message}`);
  }
  const files = [...answers, ...(await taxonomies)].filter(
    (answer) => answer instanceof HostedFile,
  );
  if (files[0]) bareFolders.set(files[0], { url, signsOfAbsence });
  // The first view needs no trace, so its file is listed without checking that it exists.
  const trace = beside(url, format.trace);
  const object = new HostedObject(trace, undefined, options.traffic, "guessed", signsOfAbsence);
  files.push(new HostedFile(displayed(trace), false, [object], options.traffic));
  for (const file of files) file.argument = displayed(url);
  return files;
}

async function probe(url: URL, { traffic, isThorough }: ProbeOptions): Promise<HostedFile | Error> {
  const object = new HostedObject(url, undefined, traffic, isThorough ? "expected" : "guessed");
  const file = new HostedFile(displayed(url), true, [object], traffic);
  return await file.blob(HEAD).then(
    () => file,
    (error) => error,
  );
}

async function manifestFiles(
  file: HostedFile,
  url: URL,
  options: ProbeOptions,
): Promise<HostedFile[] | undefined> {
  const kind = kindOfList(await (await file.blob(HEAD)).text());
  if (!kind) return undefined;
  const text = await (await file.blob()).text();
  if (kind === "site") {
    const [only, other] = readSite(text);
    if (only && !other) return await folderAt(beside(url, `${only.folder}/`), options);
    throw withPath(file, new Error("this site has several experiments. Visit it, and pick one."));
  }
  try {
    const folder = displayed(new URL(".", url));
    const { files, indexes, options: runOptions } = readManifest(text);
    const indexed = new Set(indexes);
    return [...files, ...indexes].map((entry) => {
      const parts = partsOf(entry).map(
        ({ path, size }) => new HostedObject(beside(url, path), size, options.traffic),
      );
      const { argument, chosen, isListed } = originOf(entry);
      const file = new HostedFile(
        folder + entry.path,
        chosen,
        parts,
        options.traffic,
        entry.partSize,
      );
      return Object.assign(file, {
        isListed,
        isIndex: indexed.has(entry),
        argument: folder + argument,
        options: runOptions,
      });
    });
  } catch (error) {
    throw withPath(file, error as Error);
  }
}

/**
 * The address of `path` beside `url`. The query is kept, since it may hold a token for the whole
 * folder.
 */
function beside(url: URL, path: string): URL {
  return new URL(`./${encodePath(path)}${url.search}`, url);
}

function displayed(url: URL): string {
  const readable = (escapes: string) => new URLSearchParams(`_=${escapes}`).get("_") ?? "";
  const path = url.pathname.replace(/(%[0-9a-f]{2})+/gi, readable);
  // The address of a notebook's file would mean nothing to the user.
  return url.origin === KERNEL_ORIGIN ? path.slice(1) : url.origin + path;
}
