/**
 * What `report`, `export` and `findings` share: the flags that choose a view, and opening the
 * inputs.
 */

import { readFileSync } from "node:fs";
import type { parseArgs } from "node:util";
import type { ReportOptions, RunOptions } from "../pkg/callscope";
import { filesAtAll } from "../src/host/address";
import { readLink } from "../src/host/link";
import { load, workStep } from "../src/host/load";
import { Traffic } from "../src/host/traffic";
import { startCore } from "./built-page";
import { filesOnDisk } from "./disk";
import { oneOf, percentOf, warn, wholeNumber } from "./terminal";

/** The flags that say how inputs become runs. Every command with inputs takes them. */
export const RUN_FLAGS = {
  compare: { type: "boolean" },
  labels: { type: "string" },
  where: { type: "string", multiple: true },
} as const;

export const VIEW_FLAGS = {
  ...RUN_FLAGS,
  view: { type: "string" },
  depth: { type: "string" },
  metric: { type: "string" },
  "hot-path": { type: "boolean" },
  state: { type: "string" },
  stats: { type: "boolean" },
  scaling: { type: "string" },
  derive: { type: "string", multiple: true },
  formulas: { type: "string" },
  hide: { type: "string", multiple: true },
  query: { type: "string" },
  prune: { type: "string" },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof VIEW_FLAGS }>>["values"];

/** Nothing if no such flag is given. */
export function runOptions({ compare, labels, where }: Flags): RunOptions | undefined {
  return compare || labels !== undefined || where ? { compare, labels, where } : undefined;
}

export function viewOptions(flags: Flags): Partial<ReportOptions> {
  return {
    view: oneOf("--view", flags.view, ["top-down", "bottom-up", "flat", "inlining"]),
    depth: wholeNumber("--depth", flags.depth, 2 ** 32 - 1),
    metric: flags.metric,
    stats: flags.stats,
    ...runOptions(flags),
    scaling: oneOf("--scaling", flags.scaling, ["strong", "weak"]),
    hotPath: flags["hot-path"],
    derive: flags.derive,
    formulas: flags.formulas === undefined ? undefined : readFileSync(flags.formulas, "utf8"),
    hide: flags.hide,
    query: flags.query,
    prune: percentOf("--prune", flags.prune),
  };
}

/** `finish` works until the session is idle, and then prints its notices, each once. */
export async function openView(command: string, inputs: string[], { state }: Flags) {
  const link = readLink(state ?? "");
  if (inputs.length + link.addresses.length === 0) {
    throw new Error(`Name a profile: callscope ${command} INPUT`);
  }
  if (state !== undefined && link.state === undefined && link.addresses.length === 0) {
    throw new Error("--state needs a link from the page, with all that follows its #.");
  }
  startCore();
  const [traffic, said] = [new Traffic(), new Set<string>()];
  const files =
    inputs.length > 0
      ? filesOnDisk(inputs, "once")
      : await filesAtAll(link.addresses, state, traffic);
  const session = await load(files, traffic);
  if (link.state !== undefined) session.restore(link.state, "exact");
  const finish = async () => {
    for (let count = 1; (await workStep(session, files, traffic, count)) !== "idle"; count++);
    const { remarks, sourceNotices } = session.screen();
    for (const notice of [...session.overview().notices, ...remarks, ...sourceNotices]) {
      if (!said.has(notice)) warn(notice);
      said.add(notice);
    }
  };
  return { session, files, finish };
}
