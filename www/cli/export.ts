/** `callscope export`: writes the profile, the table or a graph for another program. */

import { statSync } from "node:fs";
import { parseArgs } from "node:util";
import type { ExportFormat, HostFile } from "../pkg/callscope";
import { FORMATS } from "../src/host/export";
import { STANDARD_INPUT } from "./disk";
import { DiskFile } from "./disk-file";
import { isSameFile, writeOutput } from "./output-file";
import { oneOf, warn } from "./terminal";
import { openView, VIEW_FLAGS, viewOptions } from "./viewing";

export async function exportTo(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...VIEW_FLAGS,
      to: { type: "string" },
      out: { type: "string" },
      "whole-counts": { type: "boolean" },
    },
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
  const wholeCounts = values["whole-counts"];
  if (wholeCounts && format !== "folded")
    throw new Error("--whole-counts scales folded stacks, and goes only with --to folded.");
  // Node has replaced the bytes of an argument that are not UTF-8, so the name would be another.
  if (out.includes("\ufffd")) throw new Error("--out is not UTF-8. Use --out - and the shell's >.");
  const target = out === "-" ? undefined : statSync(out, { throwIfNoEntry: false });
  if (target?.isDirectory() || out.endsWith("/"))
    throw new Error(`${out} is a folder. --out names the file to write.`);

  const { session, files, finish } = await openView("export", positionals, values);
  const origins = new Set(session.origins());
  const isTarget = (location: string | Buffer | undefined) =>
    location !== undefined && isSameFile(statSync(location, { throwIfNoEntry: false }), target);
  const isRead = (file: HostFile) =>
    file instanceof DiskFile
      ? origins.has(file.path) && isTarget(file.location)
      : file.path === STANDARD_INPUT && isTarget(STANDARD_INPUT);
  if (target?.isFile() && (files.some(isRead) || isTarget(values.formulas)))
    throw new Error(`${out} is one of the inputs. Give --out another file.`);
  session.prepareExport(format, { ...options, wholeCounts });
  await finish();
  await writeOutput(out, (write) => {
    for (const notice of session.export(format, write)) warn(notice);
  }).catch((error: Error) => {
    error.message = `${out} was not written: ${error.message}`;
    throw error;
  });
}
