/** `callscope report`: prints the rows of a view. */

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { filesAtAll } from "../src/host/address";
import { readLink } from "../src/host/link";
import { load, workStep } from "../src/host/load";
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
      state: { type: "string" },
      stats: { type: "boolean" },
      compare: { type: "boolean" },
      scaling: { type: "string" },
      derive: { type: "string", multiple: true },
      formulas: { type: "string" },
    },
  });
  const options = {
    view: oneOf("--view", values.view, ["top-down", "bottom-up", "flat"]),
    depth: wholeNumber("--depth", values.depth, 2 ** 32 - 1),
    format: oneOf("--format", values.format, ["text", "json", "csv"]) ?? "text",
    metric: values.metric,
    stats: values.stats ?? false,
    compare: values.compare ?? false,
    scaling: oneOf("--scaling", values.scaling, ["strong", "weak"]),
    hotPath: values["hot-path"] ?? false,
    derive: values.derive ?? [],
    formulas: values.formulas === undefined ? undefined : readFileSync(values.formulas, "utf8"),
  };
  const link = readLink(values.state ?? "");
  if (positionals.length + link.addresses.length === 0) {
    throw new Error("Name a profile: callscope report INPUT");
  }
  if (values.state !== undefined && link.state === undefined && link.addresses.length === 0) {
    throw new Error("--state needs a link from the page, with all that follows its #.");
  }

  startCore();
  const traffic = new Traffic();
  const hosted = () => filesAtAll(link.addresses, values.state, traffic);
  const files = positionals.length > 0 ? filesOnDisk(positionals) : await hosted();
  const session = await load(files, traffic);
  if (link.state !== undefined) session.restore(link.state, "exact");
  session.prepareReport(options);
  for (let count = 1; (await workStep(session, files, traffic, count)) !== "idle"; count++);
  const { remarks, sourceNotices } = session.screen();
  for (const notice of [...session.overview().notices, ...remarks, ...sourceNotices]) warn(notice);
  session.report(print);
}
