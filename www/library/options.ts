/** Checks the options of the library's calls, and translates them for the core. */

import type { ReportOptions as CoreOptions, ExportFormat } from "../pkg/callscope";
import { type Link, readLink } from "../src/host/link";
import type { ExportOptions, FindingsOptions, Options } from "./index";

export type AnyOptions = ExportOptions & FindingsOptions;
type Name = keyof AnyOptions;

const OF_STUDIES: Name[] = ["repeats", "groupBy", "history", "model", "predict", "leaveOut"];
const OF_RUNS: Name[] = [...OF_STUDIES, "compare", "labels", "where", "scaling", "state"];
const OF_DATA: Name[] = [
  ...OF_RUNS,
  "metric",
  "derive",
  "formulas",
  "hide",
  "query",
  "prune",
  "categories",
];
const OF_ROWS: Name[] = ["view", "depth", "hotPath", "stats"];
const OF_CSV: Name[] = [...OF_ROWS, "perSource", "zeros"];
const NAMES = {
  open: OF_DATA,
  report: [...OF_DATA, ...OF_ROWS],
  export: [...OF_DATA, ...OF_CSV, "wholeCounts"],
  summary: OF_DATA,
  findings: [...OF_DATA, "failAbove", "gate"],
} satisfies Record<string, Name[]>;

const TYPES: Record<Name, string> = {
  compare: "boolean",
  repeats: "boolean",
  history: "boolean",
  hotPath: "boolean",
  stats: "boolean",
  wholeCounts: "boolean",
  perSource: "boolean",
  zeros: "boolean",
  labels: "string",
  model: "string",
  scaling: "string",
  metric: "string",
  formulas: "string",
  query: "string",
  state: "string",
  view: "string",
  gate: "string",
  predict: "number",
  prune: "number",
  depth: "number",
  failAbove: "number",
  where: "string[]",
  groupBy: "string[]",
  leaveOut: "string[]",
  categories: "string[]",
  derive: "string[]",
  hide: "string[]",
};

function typeOf(value: unknown): string {
  if (!Array.isArray(value)) return typeof value;
  return value.every((own) => typeof own === "string") ? "string[]" : "unknown[]";
}

/** The core would overlook a misspelt name, and its error for a wrong type names no option. */
export function checkOptions(call: keyof typeof NAMES, options: AnyOptions): void {
  const known: string[] = NAMES[call];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`${call}() has no option "${unknown}". It has ${known.join(", ")}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    const wanted = TYPES[name as Name];
    if (value != null && typeOf(value) !== wanted) {
      throw new TypeError(`${name} must be of type ${wanted}, but is of type ${typeOf(value)}.`);
    }
  }
  for (const name of ["prune", "failAbove"] as const) {
    const percent = options[name];
    if (percent !== undefined && !(Number.isFinite(percent) && percent >= 0)) {
      throw new TypeError(`${name} is ${percent}, but must be a percent, such as 0.5.`);
    }
  }
  if (options.gate && options.failAbove === undefined) {
    throw new TypeError("gate says what failAbove looks at, and needs it.");
  }
}

export function checkExportOptions(format: ExportFormat, options: ExportOptions): void {
  checkOptions("export", options);
  const ofRows = OF_CSV.find((name) => (options as AnyOptions)[name] !== undefined);
  if (ofRows && format !== "csv") {
    throw new TypeError(`${ofRows} chooses rows or columns, and goes only with csv.`);
  }
  if (options.wholeCounts && format !== "folded") {
    throw new TypeError("wholeCounts scales folded stacks, and goes only with folded.");
  }
}

/** The link in the option `state`, with its addresses resolved against it. */
export function linkOf({ state: text }: Options): Link {
  const { addresses, state } = readLink(text ?? "");
  if (text !== undefined && state === undefined && addresses.length === 0) {
    throw new Error("state needs a link from the page, with all that follows its #.");
  }
  const resolved = (address: string) =>
    URL.canParse(address, text) ? new URL(address, text).href : address;
  return { addresses: addresses.map(resolved), state };
}

export function forCore({ state, failAbove, gate, ...options }: AnyOptions): Partial<CoreOptions> {
  return { ...options, needsRuns: failAbove !== undefined } as Partial<CoreOptions>;
}
