/** `callscope findings`: says where to look, and fails on a regression if it is asked to. */

import { parseArgs } from "node:util";
import { oneOf, percentOf, print, warn } from "./terminal";
import { openView, VIEW_FLAGS, viewOptions } from "./viewing";

/** The exit status for a regression. 1 stands for an error, and 2 for a wrong command. */
const REGRESSION_STATUS = 3;

export async function findings(args: string[]): Promise<void> {
  const { compare, scaling, metric, hide, state } = VIEW_FLAGS;
  const own = { format: { type: "string" }, "fail-above": { type: "string" } } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { compare, scaling, metric, hide, state, ...own },
  });
  const format = oneOf("--format", values.format, ["text", "json"]);
  const limit = percentOf("--fail-above", values["fail-above"]);
  const options = viewOptions({ ...values, compare: values.compare || limit !== undefined });
  const { session, finish } = await openView("findings", positionals, values);
  session.prepareReport({ ...options, depth: 0 });
  await finish();
  session.findings({ isThorough: true, usesLeadingMetric: true, leastGrowth: limit });
  await finish();
  session.writeFindings(format ?? "text", print);

  const regression = limit === undefined ? undefined : session.judgeFindings(limit);
  if (regression === undefined) return;
  warn(regression);
  process.exitCode = REGRESSION_STATUS;
}
