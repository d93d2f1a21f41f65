/** `callscope report`: prints the rows of a view. */

import { parseArgs } from "node:util";
import { oneOf, print, warn } from "./terminal";
import { openView, VIEW_FLAGS, viewOptions } from "./viewing";

export async function report(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...VIEW_FLAGS, format: { type: "string" } },
  });
  const options = {
    ...viewOptions(values),
    format: oneOf("--format", values.format, ["text", "json", "csv"]),
  };
  const { session, finish } = await openView("report", positionals, values);
  session.prepareReport(options);
  await finish();
  for (const notice of session.report(print)) warn(notice);
}
