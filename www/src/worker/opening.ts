/**
 * Opens the worker's session. With a published index or a large v4 database, the session is at first
 * a preview, which has only the rows of the first screen, and the whole profile replaces it later.
 */

import {
  type Action,
  describeAction,
  type Fit,
  type Screen,
  type Session,
} from "../../pkg/callscope";
import { load } from "../host/load";
import { Traffic } from "../host/traffic";
import { files, findFiles, keep, localFiles, traffic } from "./files";
import { firstScreenOf } from "./helpers";
import type { Applied, Inputs, QuestionAhead, Shown } from "./messages";
import { reply } from "./messages";
import { answerWaitingCalls, step } from "./steps";

interface Preview {
  /** The view of the link, until the user changes it. It may name rows that the preview lacks. */
  asked?: { state: string | undefined; fit: Fit };
  /** The reading of the whole profile, if that began before the preview was there. */
  underWay?: Promise<[Session, boolean]>;
  loadingWhole?: Promise<void>;
  /** Whether an action waits for the whole profile. Later ones wait too, to keep their order. */
  isAwaited?: boolean;
}

export let session: Session;
export let preview: Preview | undefined;
let hasGaps = false;

/** The core leaves out a file that it can't read, and opens the rest. */
async function loadWithGaps(found: typeof files, previews = false): Promise<[Session, boolean]> {
  const failuresBefore = traffic.failedReads.count;
  const loaded = await load(found, traffic, previews, answerWaitingCalls);
  return [loaded, traffic.failedReads.count > failuresBefore];
}

/** A helper finds it, so that reading the whole database takes no longer. */
async function previewOf({ files, addresses }: Inputs): Promise<Session | undefined> {
  const index = addresses.length === 0 && (await firstScreenOf(files));
  if (!index || session) return undefined;
  // With the experiment's own traffic, each step would wait for the reads of the whole profile.
  const own = new Traffic();
  const indexes = localFiles([index], own).map((file) => Object.assign(file, { isIndex: true }));
  return await load([...localFiles(files, own), ...indexes], own, true);
}

export async function open(inputs: Inputs, pageAddress: string): Promise<void> {
  keep(await findFiles(inputs, pageAddress));
  const early = previewOf(inputs).catch(() => undefined);
  const loading = loadWithGaps(files, true);
  const first = await Promise.race([early, loading.then(() => undefined)]);
  [session, hasGaps] = first ? [first, false] : await loading;
  const asked = { state: undefined, fit: "exact" } as const;
  preview = session.isPreview() ? { asked, underWay: first && loading } : undefined;
}

/** What `readMore` has read, by the number of the request, until it is added or dropped. */
const unadded = new Map<number, { found: typeof files; more: Session; hasGaps: boolean }>();

/** Reads only the new inputs. Nothing changes until `addMore`, so the user can still cancel. */
export async function readMore(request: number, inputs: Inputs, pageAddress: string) {
  const found = await findFiles(inputs, pageAddress);
  const [more, hasGaps] = await loadWithGaps(found);
  unadded.set(request, { found, more, hasGaps });
}

export function addMore(request: number, isWanted: boolean): Promise<Shown> {
  const read = unadded.get(request);
  unadded.delete(request);
  try {
    if (read && isWanted) {
      session.add(read.more);
      keep(read.found);
      hasGaps ||= read.hasGaps;
    }
  } finally {
    read?.more.free();
  }
  return shown();
}

/** Waits until the core has finished any new tree that it is building. */
export async function shown(): Promise<Shown> {
  while (session.isRebuilding()) await step(session);
  return { overview: session.overview(), screen: session.screen(), hasGaps };
}

/** Lets the core read again what it has failed to read. */
export function readAgain(): Screen {
  traffic.failedReads.clear();
  session.forgetFailures();
  return session.screen();
}

export function state(): string {
  return preview?.asked?.state ?? session.state();
}

export async function restore(state: string | undefined, fit: Fit): Promise<Shown> {
  session.restore(state, fit);
  if (preview) preview.asked = { state, fit };
  if (preview && (session.isRebuilding() || !session.isExact())) await loadWhole();
  return await shown();
}

async function waitInLine(own: Preview): Promise<void> {
  own.isAwaited = true;
  reply({ update: { actionWaits: true } });
  await loadWhole()?.finally(() => {
    own.isAwaited = false;
  });
}

export async function apply(action: Action, questions: QuestionAhead[]): Promise<Applied> {
  const traits = describeAction(action);
  if (preview && (!traits.suitsPreview || preview.isAwaited)) await waitInLine(preview);
  session.apply(action);
  if (preview) preview.asked = undefined;
  const overview = traits.changesMetrics ? session.overview() : undefined;
  const screen = session.screen();
  const answers = questions.map(({ method, args }) =>
    Reflect.apply(session[method], session, args),
  );
  return { screen, traits, overview, answers };
}

/** Replaces a preview by the whole profile. After a failure, the next call tries again. */
export function loadWhole(): Promise<void> | undefined {
  const own = preview;
  if (!own) return undefined;
  own.loadingWhole ??= (async () => {
    const loading = own.underWay ?? loadWithGaps(files);
    own.underWay = undefined;
    const [whole, lacksFiles] = await loading;
    const { state, fit } = own.asked ?? { state: session.state(), fit: "exact" };
    whole.restore(state, fit);
    session.free();
    [session, preview, hasGaps] = [whole, undefined, lacksFiles];
    reply({ update: { whole: await shown() } });
  })().finally(() => {
    own.loadingWhole = undefined;
  });
  return own.loadingWhole;
}
