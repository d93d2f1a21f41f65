/** `callscope report`: prints the rows of a view. */

import { parseArgs } from "node:util";
import { load } from "../src/host/load";
import { Traffic } from "../src/host/traffic";
import { filesOnDisk } from "./disk";
import { startCore } from "./site";
import { oneOf, print, warn, wholeNumber } from "./terminal";

export async function report(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      view: { type: "string" },
      depth: { type: "string" },
      format: { type: "string" },
      metric: { type: "string" },
      "hot-path": { type: "boolean" },
    },
  });
  const options = {
    view: oneOf("--view", values.view, ["top-down", "bottom-up", "flat"]),
    depth: wholeNumber("--depth", values.depth, 2 ** 32 - 1),
    format: oneOf("--format", values.format, ["text", "json", "csv"]) ?? "text",
    metric: values.metric,
    hotPath: values["hot-path"] ?? false,
  };
  if (positionals.length === 0) throw new Error("Name a profile: callscope report INPUT");

  startCore();
  const session = await load(filesOnDisk(positionals), new Traffic());
  for (const notice of session.overview().notices) warn(notice);
  session.report(options, print);
}
