/** Which part of the trace is looked at. The page moves ahead, and the core follows. */

import { signal } from "@preact/signals";
import type { TracePicture, TraceSettings } from "../../../pkg/callscope";
import { act, screen } from "../../page/store";

export type Interval = [from: number, to: number];

/** Times in seconds, and lanes. */
export interface Frame {
  range: Interval;
  lanes: Interval;
}

/** The core's latest answer. It has no rows while a first pass is under way. */
export const facts = signal<TracePicture | undefined>(undefined);
/** What the core has yet to hear of. */
const ahead = signal<TraceSettings | undefined>(undefined);
/** Whether the user has set the crosshair, and the selection has yet to follow. */
export const isPointing = signal(false);

/** A thousand pixels then have a nanosecond each, which is what a trace counts in. */
const SHORTEST_SECONDS = 1e-6;

export function settings(): TraceSettings {
  return ahead.value ?? screen.value?.trace ?? {};
}

export async function change(part: Partial<TraceSettings>): Promise<void> {
  const isUnderWay = ahead.value !== undefined;
  ahead.value = { ...settings(), ...part };
  if (isUnderWay) return;
  for (let sent: TraceSettings | undefined; sent !== ahead.value; ) {
    sent = ahead.value;
    await act({ type: "trace", settings: sent });
  }
  ahead.value = undefined;
}

/** A link may be to another trace, so its ends may lie outside this one. */
export function frameOf({ duration, laneCount }: TracePicture): Frame {
  const inside = (wanted: Interval | undefined, limit: number): Interval => {
    const [from = 0, to = 0] = wanted?.map((end) => Math.min(Math.max(end, 0), limit)) ?? [];
    return from < to ? [from, to] : [0, limit];
  };
  return { range: inside(settings().range, duration), lanes: inside(settings().lanes, laneCount) };
}

/** Keeps its length as far as that fits. */
function within([from, to]: Interval, limit: number, shortest: number): Interval {
  const length = Math.min(Math.max(to - from, shortest), limit);
  const start = Math.min(Math.max((from + to - length) / 2, 0), limit - length);
  return [start, start + length];
}

export function moveTo({ range, lanes }: Frame): void {
  if (!facts.value) return;
  const { duration, laneCount } = facts.value;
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

/** What is at `share` stays in its place. */
export function scaled(interval: Interval, factor: number, share = 0.5): Interval {
  return [at(interval, share * (1 - factor)), at(interval, share + (1 - share) * factor)];
}

/** Lanes are whole, so a small factor must still change their number. */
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
