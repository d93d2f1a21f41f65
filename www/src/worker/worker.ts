/** Runs the core off the page's thread. One worker holds one experiment. */

import {
  type Action,
  type FlameRequest,
  initSync,
  type Session,
  type Shape,
} from "../../pkg/callscope";
import { filesAtAll } from "../host/address";
import { BlobFile, type LocalFile } from "../host/blob-file";
import type { HostedFile } from "../host/hosted-file";
import { load, release } from "../host/load";
import { type Progress, Traffic } from "../host/traffic";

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
  | { progress: Progress };

const PROGRESS_EVERY_MS = 60;

let files: (BlobFile | HostedFile)[];
let session: Session;
let progressSentAt = 0;

const traffic = new Traffic((progress) => {
  if (performance.now() - progressSentAt < PROGRESS_EVERY_MS) return;
  progressSentAt = performance.now();
  reply({ progress });
});

const methods = {
  start(module: WebAssembly.Module): void {
    initSync({ module });
  },
  async open(inputs: Inputs, page: string) {
    const hosted = await filesAtAll(inputs.addresses, page, traffic);
    files = [...hosted, ...inputs.files.map((file) => new BlobFile(file, traffic))];
    session = await load(files, traffic);
    return session.overview();
  },
  screen: () => session.screen(),
  state: () => session.state(),
  restore(state: string | undefined, onlyIfSameTitle: boolean) {
    if (state === undefined) session.reset();
    else session.restore(state, onlyIfSameTitle);
  },
  /** The experiment's files, downloaded if they are hosted. None if they exceed `limit` bytes. */
  async contents(limit: number): Promise<LocalFile[] | undefined> {
    const origins = new Set(session.origins());
    const used = files.filter(({ path }) => origins.has(path));
    const fits = (sizes: { size: number | undefined }[]) =>
      sizes.reduce((sum, { size }) => sum + (size ?? 0), 0) <= limit;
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
    return session.screen();
  },
  lines: (first: number, count: number) => session.lines(first, count),
  picture: (request: FlameRequest) => session.picture(request),
  details: (shape: Shape, row: number) => session.details(shape, row),
  selectedRowText: () => session.selectedRowText(),
  selectedPathText: () => session.selectedPathText(),
};

function reply(message: Reply): void {
  postMessage(message);
}

addEventListener("message", async ({ data: { id, method, args } }: MessageEvent<Call>) => {
  try {
    reply({ id, result: await (methods[method] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    reply({
      id,
      error: (error as Error).message,
      isTrap: error instanceof WebAssembly.RuntimeError,
    });
  }
});
