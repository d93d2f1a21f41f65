/**
 * Opens the worker's session. With a published index, the session is at first a preview, which has
 * only the rows of the first screen, and the whole profile replaces it later.
 */

import type { Action, Fit, Screen, Session } from "../../pkg/callscope";
import { load } from "../host/load";
import { files, findFiles, traffic } from "./files";
import type { Inputs, Shown } from "./messages";
import { reply } from "./messages";
import { step } from "./steps";

interface Preview {
  /** The view of the link, until the user changes it. It may name rows that the preview lacks. */
  asked?: { state: string | undefined; fit: Fit };
  loadingWhole?: Promise<void>;
}

export let session: Session;
export let preview: Preview | undefined;

export async function open(inputs: Inputs, pageAddress: string): Promise<void> {
  await findFiles(inputs, pageAddress);
  session = await load(files, traffic, true);
  preview = session.isPreview() ? { asked: { state: undefined, fit: "exact" } } : undefined;
}

/** Waits until the core has finished any new tree that it is building. */
export async function shown(): Promise<Shown> {
  while (session.isRebuilding()) await step(session);
  return { overview: session.overview(), screen: session.screen() };
}

export function state(): string {
  return preview?.asked?.state ?? session.state();
}

export async function restore(state: string | undefined, fit: Fit): Promise<Shown> {
  session.restore(state, fit);
  if (preview) preview.asked = { state, fit };
  if (preview && (session.isRebuilding() || !isExact(session.screen()))) await loadWhole();
  return await shown();
}

/** Those that name a row must be here: in the whole profile, its id is another. */
const ACTIONS: Action["type"][] = [
  "select",
  "move",
  "inward",
  "outward",
  "toggle",
  "zoom",
  "zoomToSelection",
  "zoomOut",
  "resize",
];

export async function apply(action: Action): Promise<Screen> {
  if (preview && !ACTIONS.includes(action.type)) await loadWhole();
  session.apply(action);
  if (preview) preview.asked = undefined;
  return session.screen();
}

/** Rows that add up several contexts would lack the small ones, and so would a search. */
function isExact({ view, pane, flame, search, remarks, crumbs }: Screen): boolean {
  const isPlain = view === "top-down" && pane === "flame" && !flame.inverted && search === "";
  return isPlain && crumbs.length === 1 && remarks.length === 0;
}

/** Replaces a preview by the whole profile. After a failure, the next call tries again. */
export function loadWhole(): Promise<void> | undefined {
  const own = preview;
  if (!own) return undefined;
  own.loadingWhole ??= (async () => {
    const whole = await load(files, traffic);
    const { state, fit } = own.asked ?? { state: session.state(), fit: "exact" };
    whole.restore(state, fit);
    session.free();
    [session, preview] = [whole, undefined];
    reply({ update: { whole: await shown() } });
  })().finally(() => {
    own.loadingWhole = undefined;
  });
  return own.loadingWhole;
}
