/** Hands parsing to the page's pool of workers. */

import type { HostHelpers } from "../../pkg/callscope";
import type { LocalFile } from "../host/blob-file";
import { canReadBlobs } from "../host/blob-reading";
import { callerAt } from "../host/port-calls";
import type { Traffic } from "../host/traffic";
import type { HelpRequest } from "./messages";

/** A smaller file is parsed sooner than it is handed over. */
const SMALLEST_FILE = 64 << 10;
/** Fewer bytes in all are parsed before a helper has started. */
const LEAST_IN_ALL = 8 << 20;
/** A smaller meta.db has fewer than 2.5 million contexts, and opens whole in a few seconds. */
const SMALLEST_DESCENDED = 112 << 20;

let call: (request: HelpRequest) => Promise<ArrayBuffer>;
let count = 0;

export function askForHelpThrough(port: MessagePort, helperCount: number): void {
  [call, count] = [callerAt(port), helperCount];
}

/** The result has no bytes if the helper has declined or failed. */
async function help(request: HelpRequest): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await call(request).catch(() => new ArrayBuffer(0)));
}

/** The helpers of each file that is worth them. */
export function helpersOf(files: LocalFile[], traffic: Traffic): Map<LocalFile, HostHelpers> {
  const large = files.filter(({ blob }) => blob.size >= SMALLEST_FILE);
  const size = large.reduce((sum, { blob }) => sum + blob.size, 0);
  // A single helper would only add the cost of handing over.
  if (count < 2 || size < LEAST_IN_ALL || !canReadBlobs()) return new Map();
  const starter = (file: LocalFile) => (job: string, size: number | undefined) => {
    let result: Uint8Array | undefined;
    const helping = help({ files: [file], job }).then((bytes) => {
      result = bytes;
      if (bytes.length > 0) traffic.didRead(size ?? file.blob.size);
    });
    return () => {
      // Only the job that the core waits for holds up its next step.
      if (!result) traffic.track(helping, 0);
      return result;
    };
  };
  return new Map(large.map((file) => [file, { count, start: starter(file) }]));
}

/** If `files` are one large v4 database, an index that has its first screen. */
export async function firstScreenOf(files: LocalFile[]): Promise<LocalFile | undefined> {
  const main = files.find(
    ({ path, blob }) => /(^|\/)meta\.db$/.test(path) && blob.size >= SMALLEST_DESCENDED,
  );
  const bytes = main && canReadBlobs() && (await help({ files, job: undefined }));
  if (!bytes || bytes.length === 0) return undefined;
  return { path: `${main.path}.index`, chosen: false, blob: new Blob([bytes]) };
}
