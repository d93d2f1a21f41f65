/** Times as text, with the digits that tell one pixel from the next. */

import type { Interval } from "./viewport";

const UNITS: [number, string][] = [
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
];

/** `time` with enough digits to show a difference of `step`, in the unit that suits `largest`. */
function timeText(time: number, step: number, largest = time): string {
  const [size, unit] = UNITS.find(([size]) => largest >= size) ?? [1e-9, "ns"];
  const digits = Math.min(Math.max(Math.ceil(-Math.log10(step / size) - 1e-9), 0), 9);
  return time === 0 ? "0" : `${(time / size).toFixed(digits)} ${unit}`;
}

export function timeIn([from, to]: Interval, time: number): string {
  return timeText(time, (to - from) / 500, to);
}

export function ticks([from, to]: Interval, most: number): [time: number, text: string][] {
  const least = (to - from) / Math.max(most, 1);
  if (!(least > 0)) return [];
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(from / step);
  const times = Array.from(
    { length: Math.floor(to / step) - first + 1 },
    (_, i) => (first + i) * step,
  );
  return times.map((time) => [time, timeText(time, step, to)]);
}
