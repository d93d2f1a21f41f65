/** The part of the trace that is shown. The page pans and zooms at once, and the core follows. */

import { signal } from "@preact/signals";
import type { TracePicture, TraceSettings } from "../../../pkg/callscope";
import { act, screen } from "../../page/store";

export type Interval = [from: number, to: number];

/** The visible range of time, in seconds, and the visible lanes. */
export interface Viewport {
  range: Interval;
  lanes: Interval;
}

/** The core's latest answer. It has no rows while a first pass is under way. */
export const latestPicture = signal<TracePicture | undefined>(undefined);
/** The user's changes of the settings, until the core has confirmed them. */
const unconfirmed = signal<Partial<TraceSettings> | undefined>(undefined);
/** The changes that were made while an earlier one was under way. They are sent as one. */
let unsent: Partial<TraceSettings> | undefined;
/** Whether the user has set the crosshair, and the selection has yet to follow. */
export const isPointing = signal(false);

/**
 * The closest zoom. A thousand pixels then show a nanosecond each, which is a trace's resolution.
 */
const SHORTEST_SECONDS = 1e-6;

export function settings(): TraceSettings {
  return { ...screen.value?.trace, ...unconfirmed.value };
}

/** A setting that `part` has as `undefined` goes back to its default. */
export async function change(part: Partial<TraceSettings>): Promise<void> {
  const isUnderWay = unconfirmed.value !== undefined;
  unconfirmed.value = { ...unconfirmed.value, ...part };
  unsent = { ...unsent, ...part };
  if (isUnderWay) return;
  while (unsent) {
    const entries = Object.entries(unsent).map(([name, value]) => [name, value ?? null]);
    unsent = undefined;
    await act({ type: "patchTrace", patch: Object.fromEntries(entries) });
  }
  unconfirmed.value = undefined;
}

/** The settings' viewport, clamped to this trace, since they may come from a link to another. */
export function viewportOf({ duration, laneCount }: TracePicture): Viewport {
  const inside = (wanted: Interval | undefined, limit: number): Interval => {
    const [from = 0, to = 0] = wanted?.map((end) => Math.min(Math.max(end, 0), limit)) ?? [];
    return from < to ? [from, to] : [0, limit];
  };
  return { range: inside(settings().range, duration), lanes: inside(settings().lanes, laneCount) };
}

/** Moves an interval to lie between 0 and `limit`, and keeps its length as far as that fits. */
function within([from, to]: Interval, limit: number, shortest: number): Interval {
  const length = Math.min(Math.max(to - from, shortest), limit);
  const start = Math.min(Math.max((from + to - length) / 2, 0), limit - length);
  return [start, start + length];
}

export function moveTo({ range, lanes }: Viewport): void {
  if (!latestPicture.value) return;
  const { duration, laneCount } = latestPicture.value;
  const [from, to] = within(range, duration, SHORTEST_SECONDS);
  const [top, bottom] = within(lanes, laneCount, 1);
  const count = Math.round(bottom - top);
  const first = Math.min(Math.round(top), laneCount - count);
  change({
    range: to - from < duration ? [from, to] : undefined,
    lanes: count < laneCount ? [first, first + count] : undefined,
  });
}

export function at([from, to]: Interval, share: number): number {
  return from + (to - from) * share;
}

export function shareOf([from, to]: Interval, value: number): number {
  return (value - from) / (to - from || 1);
}

export function shifted(interval: Interval, share: number): Interval {
  return [at(interval, share), at(interval, 1 + share)];
}

/** Scales an interval around the point at `share` of its length. */
export function scaled(interval: Interval, factor: number, share = 0.5): Interval {
  return [at(interval, share * (1 - factor)), at(interval, share + (1 - share) * factor)];
}

/** Scales by at least one lane, since a smaller change would be rounded away. */
export function scaledLanes(lanes: Interval, factor: number, share = 0.5): Interval {
  const step = 1 / (lanes[1] - lanes[0]);
  return scaled(lanes, factor < 1 ? Math.min(factor, 1 - step) : Math.max(factor, 1 + step), share);
}

export function titleOf({ group, name }: TracePicture["rows"][number]): string {
  return `${group} ${name}`.trim();
}

export function point(title: string, time: number): void {
  isPointing.value = true;
  change({ crosshair: [title, time] });
}
