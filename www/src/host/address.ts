/** Finds out what is at an address: a file, a manifest, or a database folder. */

import { about, HostedFile } from "./hosted-file";
import { HEAD, HostedObject } from "./hosted-object";
import { encodePath, kindOfList, MANIFEST_NAME, partsOf, readManifest, readSite } from "./manifest";
import type { Traffic } from "./traffic";
import { HostError, hasCause, httpAddress, mayBeAbsent } from "./transfer";

/** Without a manifest, these are all that can be found in a folder. */
const MAIN_FILES = ["meta.db", "experiment.xml"];
const COMPANIONS = ["profile.db", "cct.db", "experiment-1.mdb"];

export const DATABASE_FILES = [...MAIN_FILES, ...COMPANIONS];
const TAXONOMY = "metrics/default.yaml";

/** One file of each database that has no manifest, with the address of the database. */
const bareFolders = new WeakMap<object, URL>();

/** Asks those of the folders of `files` for `path`, which must stay inside them. */
export async function unlistedFile(
  files: object[],
  path: string,
  traffic: Traffic,
): Promise<HostedFile | undefined> {
  for (const url of files.flatMap((file) => bareFolders.get(file) ?? [])) {
    const answer = await probe(beside(url, path), { traffic, isThorough: false });
    if (answer instanceof HostedFile) return answer;
  }
  return undefined;
}

/** `page` is what relative addresses are relative to. */
export async function filesAtAll(
  addresses: string[],
  page: string | undefined,
  traffic: Traffic,
): Promise<HostedFile[]> {
  const urls = [...new Set(addresses)].map((address) => httpAddress(address, page));
  // Most guesses at a name are wrong, so only a search that fails goes over them with retries.
  const find = (url: URL) =>
    filesAt(url, { traffic, isThorough: false }).catch((error) => {
      if (!hasCause(error, "silent")) throw error;
      return filesAt(url, { traffic, isThorough: true });
    });
  // Among several, the core names an address that fails, and opens the rest.
  const findAmongMany = (url: URL) =>
    find(url).catch((error: Error) => {
      const object = new HostedObject(url, undefined, traffic);
      object.failure = new Error(error.message.replace(`${displayed(url)}: `, ""));
      return [new HostedFile(displayed(url), true, [object], traffic)];
    });
  return (await Promise.all(urls.map(urls.length > 1 ? findAmongMany : find))).flat();
}

interface Search {
  traffic: Traffic;
  isThorough: boolean;
}

async function filesAt(url: URL, search: Search): Promise<HostedFile[]> {
  const name = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
  if (name === "") return await folderAt(url, search);
  if (DATABASE_FILES.includes(name)) return await databaseAt(url, search, name);
  const file = await probe(url, search);
  if (!(file instanceof Error)) return (await manifestFiles(file, url, search)) ?? [file];
  // Hosts answer a folder without its closing slash with a listing, a refusal or "not found".
  if (!mayBeAbsent(file)) throw file;
  const folder = new URL(url);
  folder.pathname += "/";
  return await folderAt(folder, search).catch((error) => {
    throw error instanceof NothingThere ? file : error;
  });
}

class NothingThere extends HostError {}

async function folderAt(folder: URL, search: Search): Promise<HostedFile[]> {
  const url = beside(folder, MANIFEST_NAME);
  const manifest = await probe(url, search);
  if (manifest instanceof Error && !mayBeAbsent(manifest)) throw manifest;
  const listed = manifest instanceof Error ? undefined : await manifestFiles(manifest, url, search);
  return listed ?? (await databaseAt(folder, search));
}

async function databaseAt(url: URL, search: Search, named?: string): Promise<HostedFile[]> {
  const taxonomy = probe(beside(url, TAXONOMY), search);
  const answers = await Promise.all(DATABASE_FILES.map((name) => probe(beside(url, name), search)));
  const answerTo = (name: string) => answers[DATABASE_FILES.indexOf(name)];
  const hasTree = (name: string) => answerTo(name) instanceof HostedFile;
  const needed = [named, hasTree("meta.db") ? "profile.db" : undefined];
  for (const [index, answer] of answers.entries()) {
    const isNeeded = needed.includes(DATABASE_FILES[index]);
    if (answer instanceof Error && (isNeeded || !mayBeAbsent(answer))) throw answer;
  }
  if (!MAIN_FILES.some(hasTree) && !hasTree("profile.db")) {
    const first = answers[0];
    if (first instanceof HostError && first.reason !== "absent") {
      throw new NothingThere(first.reason, first.message);
    }
    const sought = [MANIFEST_NAME, ...MAIN_FILES].join(", ");
    const message = `none of ${sought} was found there (404). Check the address.`;
    throw new NothingThere("absent", `${displayed(url)}: ${message}`);
  }
  const files = [...answers, await taxonomy].filter((answer) => answer instanceof HostedFile);
  if (files[0]) bareFolders.set(files[0], url);
  // A first view needs no trace, so nobody asks for it yet.
  const trace = beside(url, hasTree("meta.db") ? "trace.db" : "experiment.mt");
  files.push(
    new HostedFile(
      displayed(trace),
      false,
      [new HostedObject(trace, undefined, search.traffic, "optional")],
      search.traffic,
    ),
  );
  return files;
}

async function probe(url: URL, { traffic, isThorough }: Search): Promise<HostedFile | Error> {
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
  search: Search,
): Promise<HostedFile[] | undefined> {
  const kind = kindOfList(await (await file.blob(HEAD)).text());
  if (!kind) return undefined;
  const text = await (await file.blob()).text();
  if (kind === "site") {
    const [only, other] = readSite(text);
    if (only && !other) return await folderAt(beside(url, `${only.folder}/`), search);
    throw about(file, new Error("this site has several experiments. Visit it, and pick one."));
  }
  try {
    const folder = displayed(new URL(".", url));
    const { files, indexes } = readManifest(text);
    const indexed = new Set(indexes);
    return [...files, ...indexes].map((entry) => {
      const parts = partsOf(entry).map(
        ({ path, size }) => new HostedObject(beside(url, path), size, search.traffic),
      );
      const chosen = !entry.path.includes("/");
      const file = new HostedFile(
        folder + entry.path,
        chosen,
        parts,
        search.traffic,
        entry.partSize,
      );
      return Object.assign(file, { isIndex: indexed.has(entry) });
    });
  } catch (error) {
    throw about(file, error as Error);
  }
}

/** The query stays: it may hold a token that opens the whole folder. */
function beside(url: URL, path: string): URL {
  return new URL(`./${encodePath(path)}${url.search}`, url);
}

function displayed(url: URL): string {
  const readable = (escapes: string) => new URLSearchParams(`_=${escapes}`).get("_") ?? "";
  return url.origin + url.pathname.replace(/(%[0-9a-f]{2})+/gi, readable);
}
