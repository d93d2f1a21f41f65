/** `callscope export`: writes the profile, the table or a graph for another program. */

import {
  closeSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import type { ExportFormat } from "../pkg/callscope";
import { FORMATS } from "../src/host/export";
import { oneOf, print, warn } from "./terminal";
import { openView, VIEW_FLAGS, viewOptions } from "./viewing";

export async function exportTo(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...VIEW_FLAGS, to: { type: "string" }, out: { type: "string" } },
  });
  const [format, options, { out }] = [
    oneOf("--to", values.to, Object.keys(FORMATS) as ExportFormat[]),
    viewOptions(values),
    values,
  ];
  if (!format || !out)
    throw new Error(
      `Say what to write, and where: --to ${Object.keys(FORMATS).join("|")} --out FILE`,
    );
  const forTables = (["view", "depth", "hot-path", "stats"] as const).find(
    (flag) => values[flag] !== undefined,
  );
  if (forTables && format !== "csv")
    throw new Error(`--${forTables} chooses rows or columns, and goes only with --to csv.`);
  const target = statSync(out, { throwIfNoEntry: false });
  if (target?.isDirectory()) throw new Error(`${out} is a folder. --out names the file to write.`);

  const { session, finish } = await openView("export", positionals, values);
  const run = async (write: (bytes: Uint8Array) => void) => {
    session.prepareExport(format, options);
    await finish();
    for (const notice of session.export(format, write)) warn(notice);
  };
  if (out === "-") return await run(print);
  // A failure must not leave half a file, or destroy an earlier one. A device is written to
  // directly.
  const draft = target && !target.isFile() ? out : `${out}.${process.pid}.part`;
  mkdirSync(dirname(out), { recursive: true });
  const file = openSync(draft, "w");
  try {
    await run((bytes) => writeFileSync(file, bytes)).finally(() => closeSync(file));
    if (draft !== out) renameSync(draft, out);
  } finally {
    if (draft !== out) rmSync(draft, { force: true });
  }
}
