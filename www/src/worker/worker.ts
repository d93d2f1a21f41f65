/** Runs the core off the page's thread. One worker holds one experiment. */

import {
  type Action,
  type FlameRequest,
  initSync,
  type Session,
  type Shape,
} from "../../pkg/callscope";
import { filesAt } from "../host/address";
import { BlobFile, type LocalFile } from "../host/files";
import { load } from "../host/load";
import { type Progress, Traffic } from "../host/traffic";

export interface Inputs {
  files: LocalFile[];
  addresses: string[];
}

export type Methods = typeof methods;
export type Call = { id: number; method: keyof Methods; args: unknown[] };
export type Reply =
  | { id: number; result: unknown }
  | { id: number; error: string; isTrap: boolean }
  | { progress: Progress };

const PROGRESS_EVERY_MS = 60;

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
  async open(inputs: Inputs) {
    const hosted = await Promise.all(inputs.addresses.map((url) => filesAt(new URL(url), traffic)));
    const local = inputs.files.map((file) => new BlobFile(file, traffic));
    session = await load([...hosted.flat(), ...local], traffic);
    return session.overview();
  },
  screen: () => session.screen(),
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
