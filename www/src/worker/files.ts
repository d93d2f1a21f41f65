/** The files of the worker's experiment, local and hosted. */

import type { Session } from "../../pkg/callscope";
import { filesAtAll, unlistedFile } from "../host/address";
import { BlobFile, type LocalFile } from "../host/blob-file";
import { type BlobReader, blobReaderAt } from "../host/blob-reading";
import { databaseFileNames } from "../host/databases";
import { HostedFile } from "../host/hosted-file";
import { HEAD } from "../host/hosted-object";
import { release } from "../host/load";
import { Traffic } from "../host/traffic";
import { helpersOf } from "./helpers";
import type { Inputs } from "./messages";
import { reply } from "./messages";
import { unpacked } from "./unpacking";

const PROGRESS_EVERY_MS = 60;

export let files: (BlobFile | HostedFile)[] = [];
let readOnPage: BlobReader;
let progressSentAt = 0;

export const traffic = new Traffic((progress) => {
  if (performance.now() - progressSentAt < PROGRESS_EVERY_MS) return;
  progressSentAt = performance.now();
  reply({ progress });
});

traffic.failedReads.onChange = (failedRead) => reply({ failedRead });

/** The page reads local files for the worker through `port`, so that reading overlaps parsing. */
export function readThrough(port: MessagePort): void {
  readOnPage = blobReaderAt(port);
}

export function localFiles(list: LocalFile[], own = traffic): BlobFile[] {
  const helpers = helpersOf(list, own);
  return list.map((file) => new BlobFile(file, own, readOnPage, helpers.get(file)));
}

/** The files of `inputs`. They become the experiment's with `keep`. */
export async function findFiles(inputs: Inputs, pageAddress: string): Promise<typeof files> {
  const hosted = await filesAtAll(inputs.addresses, pageAddress, traffic);
  const found = [...hosted, ...localFiles(inputs.files)];
  const names = databaseFileNames();
  const hasDatabase = found.some(({ path }) => names.some((name) => path.endsWith(name)));
  // Only a part of a database is read, so its size says nothing about the progress.
  if (!hasDatabase) traffic.expect(sizeOf(found));
  return found;
}

export function keep(found: typeof files): void {
  files = [...files, ...found];
}

/** A hosted file keeps its failure for the core to read. After this, its host is asked again. */
export function forgetFailures(): void {
  for (const file of files) if (file instanceof HostedFile) file.forgetFailure();
}

/** The source file at a listing's `path`. A host with no manifest is asked for it at `copyPath`. */
export async function sourceFile(session: Session, path: string, copyPath: string | undefined) {
  const unlisted = copyPath && (await unlistedFile(files, copyPath, traffic));
  for (;;) {
    const file = session.sourceFile(path, unlisted || undefined);
    if (!file || file.text !== undefined) return file;
    await traffic.settled();
  }
}

/**
 * The files at `paths`, downloaded if they are hosted, or nothing if they exceed `limit` bytes. Some
 * may be members of `archives`.
 */
export async function contents(
  paths: string[],
  archives: string[],
  limit: number,
): Promise<LocalFile[] | undefined> {
  const wanted = new Set(paths);
  const used = files.filter(({ path }) => wanted.has(path) || archives.includes(path));
  const unasked = used.filter(
    (file): file is HostedFile => file instanceof HostedFile && file.size === undefined,
  );
  await Promise.all(unasked.map((file) => file.blob(HEAD)));
  if (sizeOf(used) > limit) return undefined;
  const blobs = used.map(async (file) => ({
    path: file.path,
    chosen: file.chosen,
    argument: file.argument,
    blob: await file.blob(),
  }));
  const contents = await Promise.all(blobs).finally(() => release(used));
  if (sizeOf(contents.map(({ blob }) => blob)) > limit) return undefined;
  const members = contents.map((file) => (wanted.has(file.path) ? [file] : unpacked(file, wanted)));
  return (await Promise.all(members)).flat();
}

function sizeOf(list: { size: number | undefined }[]): number {
  return list.reduce((sum, { size }) => sum + (size ?? 0), 0);
}
