/** What `open` resolves to. Each call takes the steps of one run of the command. */

import type { Export, ExportFormat, HostFile, Session } from "../pkg/callscope";
import { HostedFile } from "../src/host/hosted-file";
import { workStep } from "../src/host/load";
import type { Traffic } from "../src/host/traffic";
import { explainTrap } from "../src/host/trap";
import type {
  Experiment,
  ExportOptions,
  FindingsOptions,
  FindingsReport,
  Options,
  Report,
  ReportOptions,
  SummaryReport,
} from "./index";
import { type AnyOptions, checkExportOptions, checkOptions, forCore, linkOf } from "./options";
import type { Disk } from "./platform";

type Write = (bytes: Uint8Array) => void;

/** Where an experiment's bytes come from. */
interface Reading {
  files: HostFile[];
  disk: Disk | undefined;
  traffic: Traffic;
}

export class OpenedExperiment implements Experiment {
  readonly notices: string[] = [];
  readonly #reading: Reading;
  readonly #options: Options;
  #session: Session | undefined;
  /** The transforms after the first call, which is that of `open`. */
  #stepsOfOpen: string[] | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(session: Session, reading: Reading, options: Options) {
    [this.#session, this.#reading] = [session, reading];
    this.#options = structuredClone(options);
  }

  get session(): Session {
    if (!this.#session) throw new Error("The experiment was freed. Open it again.");
    return this.#session;
  }

  async report(options: ReportOptions = {}): Promise<Report> {
    checkOptions("report", options);
    return await this.#inTurn(options, async (all) => {
      this.session.prepareReport({ ...forCore(all), format: "json" });
      await this.#finish();
      return parsed(written((write) => this.#note(this.session.report(write))));
    });
  }

  async findings(options: FindingsOptions = {}): Promise<FindingsReport> {
    checkOptions("findings", options);
    const { failAbove: limit, gate = "any" } = options;
    const isGate = limit !== undefined;
    const request = { isThorough: true, usesLeadingMetric: true, leastGrowth: limit, isGate };
    return await this.#inTurn(options, async (all) => {
      this.session.prepareReport({ ...forCore(all), depth: 0 });
      await this.#finish();
      // The session keeps its list for a finding's view, unless another request comes between.
      this.session.findings({});
      this.session.findings(request);
      await this.#finish();
      const regression = isGate ? this.session.judgeFindings(limit, gate) : undefined;
      const { cautions = [], failure } = this.session.findings(request) ?? {};
      this.#note(cautions);
      if (failure) this.#note([`Findings about ranks and threads may be missing. ${failure}`]);
      const found = parsed(written((write) => this.session.writeFindings("json", write)));
      return regression === undefined ? found : { ...found, regression };
    });
  }

  async summary(options: Options = {}): Promise<SummaryReport> {
    checkOptions("summary", options);
    return await this.#inTurn(options, async (all) => {
      this.session.prepareReport({ ...forCore(all), depth: 0 });
      await this.#finish();
      const job = this.session.startSummary("json", undefined);
      try {
        await this.#finish(job);
        return parsed(written((write) => job.write(write)));
      } finally {
        job.free();
      }
    });
  }

  async export(format: ExportFormat, options: ExportOptions = {}) {
    checkExportOptions(format, options);
    return await this.#inTurn(options, async (all) => {
      this.session.prepareExport(format, forCore(all));
      await this.#finish();
      return written((write) => this.#note(this.session.export(format, write)));
    });
  }

  free(): void {
    if (!this.#session) return;
    this.#session.free();
    this.#reading.disk?.free();
    this.#session = undefined;
  }

  [Symbol.dispose](): void {
    this.free();
  }

  /** Runs `call` after all earlier ones, and from the first view: options add to the view they meet. */
  #inTurn<Result>(asked: AnyOptions, call: (all: AnyOptions) => Promise<Result>): Promise<Result> {
    // The caller may change its object before this call has its turn.
    const own = { ...asked };
    const run = async () => {
      for (const file of this.#reading.files) if (file instanceof HostedFile) file.forgetFailure();
      this.session.forgetFailures();
      this.session.restore(linkOf({ ...this.#options, ...own }).state, "exact");
      const { hide, query, prune, ...withoutSteps } = this.#options;
      const hasSteps = own.state !== undefined && (await this.#hasStepsOfOpen());
      const given = Object.entries({ ...(hasSteps ? withoutSteps : this.#options), ...own });
      const outcome = await call(
        Object.fromEntries(given.filter(([, value]) => value !== undefined)),
      );
      this.#stepsOfOpen ??= this.#steps();
      return outcome;
    };
    const result = this.#lastCall.then(() => explainingTraps(run));
    this.#lastCall = result.catch(() => {});
    return result;
  }

  /** A state that this experiment made has the transforms of `open`, which must not be applied twice. */
  async #hasStepsOfOpen(): Promise<boolean> {
    await this.#finish();
    const steps = this.#steps();
    return this.#stepsOfOpen?.every((step, index) => step === steps[index]) ?? false;
  }

  #steps(): string[] {
    const { transforms } = this.session.overview().setup;
    return transforms.map(
      ({ operation, pattern, percent }) => `${operation} ${percent} ${pattern}`,
    );
  }

  async #finish(job: Export | Session = this.session): Promise<void> {
    const { files, traffic } = this.#reading;
    let count = 0;
    while ((await workStep(job, files, traffic, ++count)) !== "idle");
    const { remarks, sourceNotices } = this.session.screen();
    this.#note([...this.session.overview().notices, ...remarks, ...sourceNotices]);
  }

  #note(notices: string[]): void {
    for (const notice of notices) if (!this.notices.includes(notice)) this.notices.push(notice);
  }
}

export async function explainingTraps<Result>(run: () => Promise<Result>): Promise<Result> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) throw error;
    throw new Error(explainTrap(error.message), { cause: error });
  }
}

function written(writeTo: (write: Write) => void): Uint8Array<ArrayBuffer> {
  const pieces: Uint8Array[] = [];
  writeTo((bytes) => pieces.push(bytes));
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

function parsed(json: Uint8Array) {
  return JSON.parse(new TextDecoder().decode(json));
}
