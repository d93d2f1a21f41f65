/** Finds out what is at an address: a file, a manifest, or a database folder. */

import { HostedFile } from "./files";
import { HEAD, HostedObject } from "./hosted-object";
import { encodePath, looksLikeManifest, MANIFEST_NAME, partsOf, readManifest } from "./manifest";
import type { Traffic } from "./traffic";
import { HostError } from "./transfer";

/** Without a manifest, these are all that can be found in a folder. */
const MAIN_FILES = ["meta.db", "experiment.xml"];
const COMPANIONS = ["profile.db", "experiment-1.mdb"];

export const DATABASE_FILES = [...MAIN_FILES, ...COMPANIONS];

export async function filesAt(url: URL, traffic: Traffic): Promise<HostedFile[]> {
  const name = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
  if (name === "") return await folderAt(url, traffic);
  if (DATABASE_FILES.includes(name)) return await databaseAt(url, traffic, name);
  const file = await probe(url, traffic);
  if (!(file instanceof Error)) return (await manifestFiles(file, url, traffic)) ?? [file];
  // Hosts answer a folder without its closing slash with a listing, a refusal or "not found".
  if (!mayBeAbsent(file)) throw file;
  const folder = new URL(url);
  folder.pathname += "/";
  return await folderAt(folder, traffic).catch((error) => {
    throw error instanceof NothingThere ? file : error;
  });
}

class NothingThere extends HostError {}

async function folderAt(folder: URL, traffic: Traffic): Promise<HostedFile[]> {
  const url = beside(folder, MANIFEST_NAME);
  const manifest = await probe(url, traffic);
  if (manifest instanceof Error && !mayBeAbsent(manifest)) throw manifest;
  const listed =
    manifest instanceof Error ? undefined : await manifestFiles(manifest, url, traffic);
  return listed ?? (await databaseAt(folder, traffic));
}

async function databaseAt(url: URL, traffic: Traffic, named?: string): Promise<HostedFile[]> {
  const answers = await Promise.all(
    DATABASE_FILES.map((name) => probe(beside(url, name), traffic)),
  );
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
  return answers.filter((answer) => answer instanceof HostedFile);
}

/**
 * S3 answers 403 for a missing file, some hosts their front page, and many leave the CORS header
 * off their 404.
 */
function mayBeAbsent(error: Error): boolean {
  const reasons = ["absent", "refused", "web-page", "cors"];
  return error instanceof HostError && reasons.includes(error.reason);
}

async function probe(url: URL, traffic: Traffic): Promise<HostedFile | Error> {
  const file = new HostedFile(
    displayed(url),
    true,
    [new HostedObject(url, undefined, traffic)],
    traffic,
  );
  return await file.blob(HEAD).then(
    () => file,
    (error) => about(file, error),
  );
}

async function manifestFiles(
  file: HostedFile,
  url: URL,
  traffic: Traffic,
): Promise<HostedFile[] | undefined> {
  if (!looksLikeManifest(await (await file.blob(HEAD)).text())) return undefined;
  try {
    const folder = displayed(new URL(".", url));
    return readManifest(await (await file.blob()).text()).map((entry) => {
      const parts = partsOf(entry).map(
        ({ path, size }) => new HostedObject(beside(url, path), size, traffic),
      );
      const chosen = !entry.path.includes("/");
      return new HostedFile(folder + entry.path, chosen, parts, traffic, entry.partSize);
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

function about(file: HostedFile, error: Error): Error {
  error.message = `${file.path}: ${error.message}`;
  return error;
}
