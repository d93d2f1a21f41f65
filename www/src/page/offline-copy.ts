/** One HTML file with the viewer, the data and the view, which opens from disk. */

import type { LocalFile } from "../host/blob-file";
import type { Inputs } from "../worker/messages";
import { embed, embedded, offlineCopy, script, startupCheck, styles, wasm } from "./assets";
import { MODULE_NAMES, moduleSource } from "./modules";

/**
 * What an offline copy holds. The copy carries its own viewer, so the version is only for other
 * tools that take the data out.
 */
interface Description {
  version: 1;
  state: string;
  files: Omit<LocalFile, "blob">[];
  /** Whether files could not be read when it was saved. */
  isIncomplete?: boolean;
}

function readDescription(): Description {
  return JSON.parse(offlineCopy?.textContent ?? "");
}

/** A copy without files is the plain viewer, in one file. */
export function isCopyWithData(): boolean {
  try {
    return offlineCopy !== null && readDescription().files.length > 0;
  } catch {
    // The damage is reported when the copy is read.
    return true;
  }
}

export async function readOfflineCopy(): Promise<{ inputs: Inputs; state: string }> {
  const { files, state, isIncomplete } = readDescription();
  const read = files.map(async (file, index) => ({ ...file, blob: await embedded(String(index)) }));
  return { inputs: { ...inputsOfCopy(await Promise.all(read)), isIncomplete }, state };
}

/** A copy holds only what was read as a profile. */
export function inputsOfCopy(files: LocalFile[]): Inputs {
  return { files: files.map((file) => ({ ...file, isListed: true })), addresses: [] };
}

export async function page(
  files: LocalFile[],
  state: string,
  isIncomplete: boolean,
): Promise<Blob> {
  const described = files.map(({ path, chosen, argument }) => ({ path, chosen, argument }));
  const description: Description = { version: 1, state, files: described, isIncomplete };
  const nonce = crypto.getRandomValues(new BigUint64Array(2)).join("");
  const policy =
    `default-src 'none'; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'; style-src 'nonce-${nonce}'; ` +
    "worker-src blob:; connect-src data: http: https:; base-uri 'none'; form-action 'none'";
  // Nothing in a script may look like its end, or like the start of a comment.
  const code = (await script()).replace(/<(?=\/script|!--)/gi, "\\x3C");
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Callscope</title>
<style nonce="${nonce}">${await styles()}</style>
<div id="app"></div>
<script type="application/json" id="offline-copy">${JSON.stringify(description).replaceAll("<", "\\u003c")}</script>
<script id="startup-check" nonce="${nonce}">${await startupCheck()}</script>
<script type="module" nonce="${nonce}">${code}</script>
`;
  const parts = [await embed("wasm", await wasm())];
  for (const name of MODULE_NAMES) parts.push(await embed(name, await moduleSource(name)));
  for (const [index, { blob }] of files.entries()) parts.push(await embed(String(index), blob));
  return new Blob([head, ...parts], { type: "text/html" });
}

/**
 * Drops the folders that all paths share, so that a copy doesn't reveal where the files were. The
 * innermost folder stays, because it names a database, and so do those that name an input or that
 * the template `labels` covers.
 */
export function withoutCommonFolders(files: LocalFile[], labels: string): LocalFile[] {
  const stepsOf = (path: string) => path.split("/");
  const first = stepsOf(files[0]?.path ?? "");
  const common = files.reduce((most, { path, chosen, argument }) => {
    const steps = stepsOf(path);
    const given = argument ?? (chosen ? path : (steps[0] ?? ""));
    const kept = Math.min(steps.length - stepsOf(labels).length - 1, stepsOf(given).length - 1);
    let level = 0;
    while (level < Math.min(most, kept) && steps[level] === first[level]) level++;
    return level;
  }, first.length);
  const shortened = (path: string) => stepsOf(path).slice(common).join("/");
  return files.map(({ path, chosen, argument, blob }) => ({
    path: shortened(path),
    chosen,
    blob,
    argument: argument && shortened(argument),
  }));
}
