/** The experiments of the published site that this page is part of. */

import { signal } from "@preact/signals";
import { writeFragment } from "../host/link";
import { encodePath, MANIFEST_NAME, readSite, SITE_MARKER, type SiteEntry } from "../host/manifest";
import { transfer } from "../host/transfer";
import { failure } from "./store";

const LARGEST_LIST = 2 ** 30;

const isPublished = document.querySelector(`meta[name=${SITE_MARKER}]`) !== null;

export const experiments = signal<SiteEntry[] | "pending">(isPublished ? "pending" : []);

export function addressOf(folder: string): string {
  return writeFragment({ addresses: [`${encodePath(folder)}/`], state: undefined });
}

/**
 * With `skipsSingle`, a list of one is not shown, since that experiment is about to open. Without
 * `retry`, the list is a mere fallback, and its failure doesn't take the place of another.
 */
export async function loadExperiments(
  skipsSingle = false,
  retry?: () => void,
): Promise<SiteEntry[]> {
  if (!isPublished) return [];
  if (retry) failure.value = undefined;
  let list: SiteEntry[] = [];
  try {
    const options = { atMost: LARGEST_LIST, needsAll: true, onBytes() {} };
    const { chunks } = await transfer(new URL(MANIFEST_NAME, location.href), options);
    list = readSite(await new Blob(chunks as BlobPart[]).text());
    // A step is reached through its study, for as long as that is there.
    const folders = new Set(list.map(({ folder }) => folder));
    list = list.filter(({ study = "" }) => !folders.has(study));
  } catch (error) {
    const message = `This site's list, ${MANIFEST_NAME}: ${(error as Error).message}`;
    if (retry) failure.value ??= { message, retry };
  }
  if (!skipsSingle || list.length !== 1) experiments.value = list;
  return list;
}
