/** Runs the core off the page's thread. One worker holds one experiment. */

import {
  type Action,
  type Definition,
  type FindingsRequest,
  type Fit,
  type FlameRequest,
  initSync,
  type Operation,
  type Overview,
  readFormulaFile,
  type Screen,
  type Session,
  type Setup,
  type Shape,
  type Target,
  type TraceRequest,
  type Work,
} from "../../pkg/callscope";
import { DATABASE_FILES, filesAtAll, unlistedFile } from "../host/address";
import { BlobFile, type LocalFile } from "../host/blob-file";
import { type BlobReader, blobReaderAt } from "../host/blob-reading";
import { exportView, type Format } from "../host/export";
import type { HostedFile } from "../host/hosted-file";
import { HEAD } from "../host/hosted-object";
import { load, release, workStep } from "../host/load";
import { type Progress, Traffic } from "../host/traffic";
import { canAnswer, isExact } from "./preview";

export interface Inputs {
  files: LocalFile[];
  /** As in a link: relative to the page. */
  addresses: string[];
}

export type Methods = typeof methods;
export type Call = { id: number; method: keyof Methods; args: unknown[] };
export type Reply =
  | { id: number; result: unknown }
  | { id: number; error: string; isTrap: boolean }
  | { progress: Progress }
  | { news: News };

/** From work in the background. There is progress only while a long pass is under way. */
export interface News {
  screen?: Screen;
  progress?: number;
  /** It has taken the place of an index's first screen. */
  whole?: { overview: Overview; screen: Screen };
  failure?: string;
}

const PROGRESS_EVERY_MS = 60;

let hosted: HostedFile[];
let files: (BlobFile | HostedFile)[];
let session: Session;
/** While the session is only an index's first screen. The view is `asked` until the user changes it. */
let preview:
  | { asked?: { state: string | undefined; fit: Fit }; completion?: Promise<void> }
  | undefined;
let readOnPage: BlobReader;
let progressSentAt = 0;

const traffic = new Traffic((progress) => {
  if (performance.now() - progressSentAt < PROGRESS_EVERY_MS) return;
  progressSentAt = performance.now();
  reply({ progress });
});

const methods = {
  start(module: WebAssembly.Module, port: MessagePort): void {
    readOnPage = blobReaderAt(port);
    initSync({ module });
  },

  async open(inputs: Inputs, page: string) {
    hosted = await filesAtAll(inputs.addresses, page, traffic);
    files = [...hosted, ...inputs.files.map((file) => new BlobFile(file, traffic, readOnPage))];
    const hasDatabase = files.some(({ path }) =>
      DATABASE_FILES.some((name) => path.endsWith(name)),
    );
    if (!hasDatabase) traffic.expect(files.reduce((sum, { size }) => sum + (size ?? 0), 0));
    session = await load(files, traffic, true);
    preview = session.isPreview() ? { asked: { state: undefined, fit: "exact" } } : undefined;
  },
  async shown() {
    while (session.isRebuilding()) await step();
    return { overview: session.overview(), screen: session.screen() };
  },
  state: () => preview?.asked?.state ?? session.state(),
  async restore(state: string | undefined, fit: Fit) {
    session.restore(state, fit);
    if (preview) preview.asked = { state, fit };
    if (preview && (session.isRebuilding() || !isExact(session.screen()))) await complete();
    return this.shown();
  },
  configure(setup: Setup) {
    session.configure(setup);
    return this.shown();
  },
  transform(operation: Operation, target: Target) {
    session.transform(operation, target);
    return this.shown();
  },

  async export(format: Format) {
    const [own, pieces] = [session.fork(), [] as Blob[]];
    const finish = async (working: Session) => {
      while ((await step(working)) !== "idle");
    };
    try {
      const notices = await exportView(own, format, {}, finish, (bytes) =>
        pieces.push(new Blob([bytes as BlobPart])),
      );
      return { content: new Blob(pieces), notices };
    } finally {
      own.free();
      reply({ news: {} });
    }
  },

  findings: (request: FindingsRequest) => session.findings(request),
  findingState: (position: number) => session.findingState(position),
  matchList: () => session.matchList(),
  callGraph: () => session.callGraph(),
  trace: (request: TraceRequest) => session.trace(request),
  information: () => session.information(),
  plot: () => session.plot(),
  curve: () => session.curve(),
  overview: () => session.overview(),
  formulaList: () => session.formulaList(),
  formulaFile: () => session.formulaFile(),
  readFormulaFile,
  preview: (definition: Definition, replaces: string | undefined, beforeCaret: string) =>
    session.preview(definition, replaces, beforeCaret),
  listing: () => session.listing(),
  setSourceFolder: (folder: LocalFile[]) =>
    session.setSourceFolder(folder.map((file) => new BlobFile(file, traffic, readOnPage))),

  async sourceFile(path: string, copyPath: string | undefined) {
    const unlisted = copyPath && (await unlistedFile(files, copyPath, traffic));
    for (;;) {
      const file = session.sourceFile(path, unlisted || undefined);
      if (!file || file.text !== undefined) return file;
      await traffic.settled();
    }
  },

  /** The experiment's files, downloaded if they are hosted. None if they exceed `limit` bytes. */
  async contents(limit: number): Promise<LocalFile[] | undefined> {
    const origins = new Set(session.origins());
    const used = files.filter(({ path }) => origins.has(path));
    const fits = (sizes: { size: number | undefined }[]) =>
      sizes.reduce((sum, { size }) => sum + (size ?? 0), 0) <= limit;
    const unasked = hosted.filter((file) => used.includes(file) && file.size === undefined);
    await Promise.all(unasked.map((file) => file.blob(HEAD)));
    if (!fits(used)) return undefined;
    const blobs = used.map(async (file) => ({
      path: file.path,
      chosen: file.chosen,
      blob: await file.blob(),
    }));
    const contents = await Promise.all(blobs).finally(() => release(used));
    return fits(contents.map(({ blob }) => blob)) ? contents : undefined;
  },
  apply(action: Action) {
    session.apply(action);
    if (preview) preview.asked = undefined;
    return session.screen();
  },
  lines: (first: number, count: number) => session.lines(first, count),
  picture: (request: FlameRequest) => session.picture(request),
  details: (shape: Shape, row: number) => session.details(shape, row),
  selectedRowText: () => session.selectedRowText(),
  selectedPathText: () => session.selectedPathText(),
};

/** Puts the whole profile in the place of its first screen. After a failure, the next call tries again. */
function complete(): Promise<void> | undefined {
  const own = preview;
  if (!own) return undefined;
  own.completion ??= (async () => {
    const whole = await load(files, traffic);
    const { state, fit } = own.asked ?? { state: session.state(), fit: "exact" };
    whole.restore(state, fit);
    session.free();
    [session, preview] = [whole, undefined];
    reply({ news: { whole: await methods.shown() } });
  })().finally(() => {
    own.completion = undefined;
  });
  return own.completion;
}

const LONG_WORK_MS = 250;
let hasView = false;
let isWorking = false;
let hasNewCalls = false;
let busySince: number | undefined;
let stepCount = 0;

async function step(working = session): Promise<Work> {
  const work = await workStep(working, files, traffic, ++stepCount);
  busySince = work === "busy" ? (busySince ?? performance.now()) : undefined;
  if (busySince !== undefined && performance.now() - busySince > LONG_WORK_MS) {
    reply({ news: { progress: working.progress() } });
  }
  // A worker hears the page only between macrotasks.
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(undefined);
  });
  port1.close();
  return work;
}

/** Reads the sources that the view needs, and tells the page whenever there is more to show. */
async function workInBackground(): Promise<void> {
  hasNewCalls = true;
  if (isWorking) return;
  isWorking = true;
  try {
    await complete();
    await readForView();
  } finally {
    isWorking = false;
  }
  reply({ news: {} });
}

async function readForView(): Promise<void> {
  for (let work: Work = "busy"; (work !== "idle" || hasNewCalls) && !session.isRebuilding(); ) {
    hasNewCalls = false;
    work = await step();
    if (work === "changed" && !session.isRebuilding())
      reply({ news: { screen: session.screen() } });
  }
}

function reply(message: Reply): void {
  postMessage(message);
}

/** The last things that a view asks for. */
const BEFORE_WORK = ["lines", "picture", "plot", "listing", "preview", "trace", "findings"];

/** After either, the core's memory is in no known state. A stack that overflows is a `RangeError`. */
function isTrap(error: unknown): boolean {
  return error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
}

addEventListener("message", async ({ data: { id, method, args } }: MessageEvent<Call>) => {
  let isAnswered = false;
  try {
    if (preview && !canAnswer(method, args)) await complete();
    reply({ id, result: await Reflect.apply(methods[method], methods, args) });
    isAnswered = true;
    // The first view comes first.
    hasView ||= ["lines", "picture"].includes(method);
    if (hasView && BEFORE_WORK.includes(method)) await workInBackground();
  } catch (error) {
    const { message } = error as Error;
    reply(
      isAnswered && !isTrap(error)
        ? { news: { failure: message } }
        : { id, error: message, isTrap: isTrap(error) },
    );
  }
});
