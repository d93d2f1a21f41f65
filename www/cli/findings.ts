/** `callscope findings`: says where to look, and fails on a regression if it is asked to. */

import { parseArgs } from "node:util";
import { oneOf, percentOf, print, warn } from "./terminal";
import { openView, RUN_FLAGS, VIEW_FLAGS, viewOptions } from "./viewing";

/** The exit status for a regression. 1 stands for an error, and 2 for a wrong command. */
const REGRESSION_STATUS = 3;

export async function findings(args: string[]): Promise<void> {
  const { scaling, metric, hide, state } = VIEW_FLAGS;
  const text = { type: "string" } as const;
  const own = { format: text, "fail-above": text, gate: text };
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...RUN_FLAGS, scaling, metric, hide, state, ...own },
  });
  const format = oneOf("--format", values.format, ["text", "json"]);
  const limit = percentOf("--fail-above", values["fail-above"]);
  const [gate, isGate] = [oneOf("--gate", values.gate, ["total", "any"]), limit !== undefined];
  if (gate && !isGate) throw new Error("--gate says what --fail-above looks at, and needs it.");
  const options = viewOptions(values);
  const { session, finish } = await openView("findings", positionals, values);
  session.prepareReport({ ...options, needsRuns: isGate, depth: 0 });
  await finish();
  const request = { isThorough: true, usesLeadingMetric: true, leastGrowth: limit, isGate };
  session.findings(request);
  await finish();

  // The verdict comes before the output, whose reader may have gone.
  const regression = limit === undefined ? undefined : session.judgeFindings(limit, gate ?? "any");
  const { cautions = [], failure } = session.findings(request) ?? {};
  for (const caution of cautions) warn(caution);
  if (failure) warn(`Findings about ranks and threads may be missing. ${failure}`);
  if (regression !== undefined) {
    process.exitCode = REGRESSION_STATUS;
    process.once("exit", () => warn(regression));
  }
  session.writeFindings(format ?? "text", print);
}
