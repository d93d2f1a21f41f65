/** `callscope findings`: says where to look, and fails on a regression if it is asked to. */

import { parseArgs } from "node:util";
import type { Finding, Findings } from "../pkg/callscope";
import { oneOf, percentOf, print, printable, warn } from "./terminal";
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
  const request = { isThorough: true, usesLeadingMetric: true, leastGrowth: limit };
  session.findings(request);
  await finish();
  const found = session.findings(request);
  if (!found) throw new Error("The findings could not be completed.");

  const states = () => found.list.map((_, position) => session.findingState(position));
  print(Buffer.from(format === "json" ? asJson(found, states()) : asText(found.list)));
  if (limit !== undefined) judge(found, limit);
}

function asJson({ list, growth }: Findings, states: (string | undefined)[]): string {
  const findings = list.map(({ kind, function: name, message, evidence, gain }, position) => ({
    kind,
    function: name ?? null,
    message,
    evidence,
    gain: gain ? { metric: gain.metric, value: gain.value, percent: gain.percent } : null,
    state: states[position],
  }));
  return `${JSON.stringify({ version: 1, growth_percent: growth ?? null, findings }, null, 2)}\n`;
}

function asText(list: Finding[]): string {
  const paragraphs = list.map(({ kind, message, evidence, gain }, position) =>
    [`${position + 1}. [${kind}] ${message}`, ...evidence, ...(gain ? [gain.text] : [])]
      .map(printable)
      .join("\n   "),
  );
  return `${paragraphs.join("\n\n") || "Nothing stands out."}\n`;
}

function judge({ list, growth }: Findings, limit: number): void {
  if (growth === undefined) {
    throw new Error("--fail-above needs two inputs that have a metric with values in common.");
  }
  const betweenRuns = list.filter(({ kind }) => ["regression", "scaling-loss"].includes(kind));
  const worst = Math.max(growth, ...betweenRuns.map(({ gain }) => gain?.percent ?? 0));
  // Sums of fractions differ in their last digits.
  if (worst <= limit + 1e-9) return;
  warn(`A regression of ${worst.toFixed(1)}% is above the limit of ${limit}%.`);
  process.exitCode = REGRESSION_STATUS;
}
