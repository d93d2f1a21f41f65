/**
 * Callscope as a library, for Node and browsers. See `docs/javascript.md`.
 *
 * This file is all that the package makes public. The build copies it, and the code beside it is
 * checked against it.
 */

import type { ExportFormat, FindingKind, Kind, Session } from "../pkg/callscope.js";

export type { ExportFormat, FindingKind, HostFile, Kind } from "../pkg/callscope.js";
export { Loader, Session } from "../pkg/callscope.js";

/** Reads the inputs. It rejects with a message for the user if they or the options are unsound. */
export function open(inputs: Input | readonly Input[], options?: Options): Promise<Experiment>;

/**
 * Starts the WebAssembly, which `Loader` needs. `open` does so itself. `wasm` is its address, path
 * or bytes, if it is not where the package has it. After a success, further calls do nothing.
 */
export function init(wasm?: string | URL | Uint8Array): Promise<void>;

/**
 * A string or a URL is an http or https address. In Node it may also be a path, and in a browser it
 * may be relative to the page. The other kinds are held in memory, whole.
 */
export type Input = string | URL | Content | NamedContent;

/** A `File` brings its name, or its path within a chosen folder. */
export type Content = Blob | Uint8Array | ArrayBuffer;

export interface NamedContent {
  /** Files of one folder share the start of their paths, as in `database/meta.db`. */
  path: string;
  content: Content;
}

/** The command's flags that choose the data. A method's options replace those given to `open`. */
export interface Options {
  /** Makes each input a run with its own metrics. Otherwise they are pooled. */
  compare?: boolean | undefined;
  /** Takes labels from the end of each profile's path, as `np{ranks}/rank{rank}.perf` does. */
  labels?: string | undefined;
  /** Keeps only the runs with these labels, each as `LABEL=VALUE`. */
  where?: readonly string[] | undefined;
  /** Makes each input a configuration, whose values are the means of the runs in it. */
  repeats?: boolean | undefined;
  /** Makes runs that agree on these labels one configuration. */
  groupBy?: readonly string[] | undefined;
  /** Takes the runs or configurations for steps in time. */
  history?: boolean | undefined;
  /** Groups by this label, fits cost per rank over it, and adds the metric `predicted`. */
  model?: string | undefined;
  /** The value of that label to predict for. */
  predict?: number | undefined;
  /** The names of repeats that are not counted. */
  leaveOut?: readonly string[] | undefined;
  /** Rules for the categories of time, each as `io=save_*`. */
  categories?: readonly string[] | undefined;
  /** Compares, and adds the metric `scaling loss`. */
  scaling?: "strong" | "weak" | undefined;
  /** The metric that sorts the rows, prunes, and leads the hot path and the findings. */
  metric?: string | undefined;
  /** Derived metrics, each as `NAME=FORMULA`. */
  derive?: readonly string[] | undefined;
  /** The text of a file of formulas, as the page saves it. */
  formulas?: string | undefined;
  /** Globs of functions to hide. Their cost moves to their callers. */
  hide?: readonly string[] | undefined;
  /** A pattern. After hiding, only its matches stay, with their callers and their subtrees. */
  query?: string | undefined;
  /** Last, each subtree below this percent of the metric's total is removed. */
  prune?: number | undefined;
  /** A link from the page, or its `state=`. With no inputs, `open` reads the link's hosted data. */
  state?: string | undefined;
}

export interface ReportOptions extends Options {
  /** Top-down by default. */
  view?: "top-down" | "bottom-up" | "flat" | "inlining" | undefined;
  /** How many levels below the root are given. By default all are, but one in bottom-up. */
  depth?: number | undefined;
  /** Gives only the rows of the hot path. */
  hotPath?: boolean | undefined;
  /** Adds statistics of the inclusive cost over the ranks or threads. */
  stats?: boolean | undefined;
}

/** The options that choose rows go only with `csv`. */
export interface ExportOptions extends ReportOptions {
  /** Scales the counts of `folded` to whole numbers, of a unit that a notice names. */
  wholeCounts?: boolean | undefined;
  /** Gives each row of `csv` once for each rank or thread with cost in it, with ids and parents. */
  perSource?: boolean | undefined;
  /** With `perSource`, also gives the rows in which a rank or thread has no cost. */
  zeros?: boolean | undefined;
}

export interface FindingsOptions extends Options {
  /** Judges each run against the first. Growth above this percent of its total is a regression. */
  failAbove?: number | undefined;
  /** What `failAbove` looks at: only the totals, or by default also each finding. */
  gate?: "total" | "any" | undefined;
}

/** Calls may overlap. They run one after another, and none changes the result of the next. */
export interface Experiment extends Disposable {
  /** What `callscope report --format json` prints. */
  report(options?: ReportOptions): Promise<Report>;
  /** What `callscope findings --format json` prints. */
  findings(options?: FindingsOptions): Promise<FindingsReport>;
  /** What `callscope summary --format json` prints. */
  summary(options?: Options): Promise<SummaryReport>;
  /** The file that `callscope export` writes. */
  export(format: ExportFormat, options?: ExportOptions): Promise<Uint8Array<ArrayBuffer>>;
  /** What the command would have said on standard error so far, each once. */
  readonly notices: readonly string[];
  /** The core's session. Each method above sets its view anew. */
  readonly session: Session;
  /** Returns the memory to the WebAssembly, and closes the files. The methods reject from then on. */
  free(): void;
}

export interface Report {
  version: 1;
  title: string;
  /** The number of ranks, threads and streams with values of their own. */
  sources: number;
  runs: Run[];
  metrics: Metric[];
  notices: string[];
  /** In preorder, costliest child first. The first is the root, at depth 0. */
  rows: Row[];
}

export interface Run {
  name: string;
  ranks: number;
  labels: Record<string, string>;
  repeats: number;
}

export interface Metric {
  name: string;
  unit: string | null;
  /** The position in `runs`. */
  run: number;
  total: number | null;
  /** Present for a derived metric. */
  formula?: string;
}

export interface Row {
  depth: number;
  kind: Kind;
  name: string;
  /** `file`, `line` and `module` are those of the definition. */
  file?: string;
  line?: number;
  module?: string;
  call_line?: number;
  /** Present for a failed unwind, or pruned children. */
  incomplete?: true;
  /** Present for an artificial root, which is not added to the total. */
  apart?: true;
  /** In a data-centric profile, where the memory was allocated. */
  allocator?: string;
  /** In a data-centric profile, where the memory starts. */
  address?: string;
  /** Keyed by each metric's name. */
  values: Record<string, Value>;
}

/** The numbers are in the file's own unit. What is undefined, such as 0/0, is `null`. */
export interface Value extends Partial<Prediction> {
  inclusive: number | null;
  exclusive: number | null;
  stats?: Record<"n" | "mean" | "min" | "max" | "stddev", number | null>;
  /** Of a configuration's inclusive cost. `low` and `high` are the ends of its 95% interval. */
  repeats?: Record<"n" | "stddev" | "low" | "high", number | null>;
  exclusive_fit?: Prediction;
}

/** Only the metric `predicted` has these. */
export interface Prediction {
  model: string;
  low: number | null;
  high: number | null;
  caveat: string | null;
}

export type Factors = Record<"parallel" | "load_balance" | "communication", number | null>;

/** What can't be known is `null`. */
export interface SummaryReport {
  version: 1;
  runs: {
    name: string;
    ranks: number;
    threads: number | null;
    metric: string | null;
    elapsed_seconds: number | null;
    elapsed_is_lower_bound: boolean;
    longest_seconds: number | null;
    on_core: number | null;
    gpu_seconds: number | null;
    /** By category. They add up to 1. */
    shares: Record<string, number> | null;
    efficiency: Factors & Record<"threads" | "gpus", Factors | null>;
    cautions: string[];
  }[];
  /** The ranks of one run that behave alike, each group with its mean cost in the functions. */
  map: {
    run: number;
    of: "rank" | "thread";
    functions: string[];
    groups: { ranges: [first: number, last: number][]; costs: number[]; rest: number }[];
    slow: string | null;
  } | null;
}

export interface FindingsReport {
  version: 1;
  /** The worst growth of a run's total, or the scaling loss. It is `null` for one run. */
  growth_percent: number | null;
  /** Of several runs: the verdict on that one, and the same as a sentence. */
  verdict?: "slower" | "faster" | "same" | "unclear";
  conclusion?: string;
  /** With repeats, the 95% interval of the growth. */
  growth_interval?: [low: number, high: number];
  repeats_needed?: number;
  findings: Finding[];
  /** With `failAbove`, a sentence on the worst regression, if there is one. */
  regression?: string;
}

export interface Finding {
  kind: FindingKind;
  function: string | null;
  /** The run that is held against the baseline, the first step after a change, or the outlier. */
  run?: string;
  /** The function that is waited for. */
  cause: string | null;
  message: string;
  /** Those of the message. Each is in the view's selected row, or in that of the total. */
  numbers: { metric: string; side: string; measure: string; of_total: boolean; value: number }[];
  evidence: string[];
  advice: string;
  /** The position of the finding that this one is another side of. */
  part_of: number | null;
  gain: { metric: string; value: number | null; percent: number | null; seconds?: number } | null;
  /** The view that shows it, for a link's `state=` or the option `state`. */
  state: string;
}
