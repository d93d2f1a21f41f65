/**
 * The colours of boxes, as lightness, chroma and hue in Oklch. The core gives an exported SVG the
 * same light colours, in `src/output/colours.rs`.
 */

import type { Caption } from "../../pkg/callscope";

export type Colour = [number, number, number];

const HUES = [25, 45, 62, 80, 105, 140, 168, 195, 225, 252, 280, 315, 355];

function hash(text: string): number {
  let value = 2166136261;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 16777619);
  return (value ^ (value >>> 15)) >>> 0;
}

/** Each function has a colour of its own. Other kinds are grey, so that functions stand out. */
export function colourOf({ kind, family, tint }: Caption, isDark: boolean): Colour {
  if (tint && kind !== "root") return [isDark ? 0.45 : 0.82, ...tint];
  if (kind === "loop") return [isDark ? 0.43 : 0.83, 0.025, 255];
  if (kind === "line" || kind === "scope") return [isDark ? 0.3 : 0.94, 0.006, 255];
  if (kind === "root" || kind === "entry") return [isDark ? 0.34 : 0.9, 0.01, 255];
  const value = hash(family);
  const [hue, shade] = [HUES[value % HUES.length] ?? 0, ((value >>> 8) % 3) * 0.025];
  if (kind === "inlined") return [isDark ? 0.37 : 0.91, 0.045, hue];
  return isDark ? [0.43 + shade, 0.07, hue] : [0.82 + shade, 0.08, hue];
}

/** For a trace's minor functions, beside the strong colours of its costliest. Any hue may come up. */
export function paleColourOf({ family }: Caption, isDark: boolean): Colour {
  return [isDark ? 0.36 : 0.91, 0.045, hash(family) % 360];
}

/** Black or white, whichever has more contrast on `#rrggbb`, by WCAG's relative luminance. */
export function inkOn(ground: string): string {
  const linear = (at: number) => (Number.parseInt(ground.slice(at, at + 2), 16) / 255) ** 2.2;
  return 0.2126 * linear(1) + 0.7152 * linear(3) + 0.0722 * linear(5) > 0.18 ? "#000" : "#fff";
}

/** The colour of boxes that a search doesn't match, or that lie above the zoom. */
export function fadedColour(isDark: boolean): Colour {
  return isDark ? [0.28, 0.006, 255] : [0.945, 0.004, 255];
}

/**
 * The colour for a shade from -1 to 1: from blue through grey to orange, which stay apart in the
 * common forms of colour blindness.
 */
export function shadeOf(shade: number, isDark: boolean): Colour {
  const strength = Math.sqrt(Math.abs(shade || 0));
  return [
    isDark ? 0.32 + 0.2 * strength : 0.93 - 0.2 * strength,
    0.15 * strength,
    shade < 0 ? 250 : 55,
  ];
}

export function css(colour: Colour): string {
  return `oklch(${colour.map((part) => part.toFixed(3)).join(" ")})`;
}

/** Björn Ottosson's matrices, from Oklab to cone responses and from those to linear sRGB. */
const TO_CONES = [
  [1, 0.3963, 0.2158],
  [1, -0.1056, -0.0639],
  [1, -0.0895, -1.2915],
];
const TO_RGB = [
  [4.0767, -3.3077, 0.231],
  [-1.2684, 2.6098, -0.3413],
  [-0.0042, -0.7034, 1.7076],
];

/** The colour in sRGB, as `#rrggbb`, for where Oklch is not understood: in a canvas's pixels. */
export function hex([lightness, chroma, hue]: Colour): string {
  const times = (matrix: number[][], vector: number[]) =>
    matrix.map((row) => row.reduce((sum, factor, i) => sum + factor * (vector[i] ?? 0), 0));
  const angle = (hue * Math.PI) / 180;
  const cones = times(TO_CONES, [lightness, chroma * Math.cos(angle), chroma * Math.sin(angle)]);
  const channels = times(
    TO_RGB,
    cones.map((cone) => cone ** 3),
  ).map((linear) => {
    const encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
    return Math.round(255 * Math.min(Math.max(encoded, 0), 1))
      .toString(16)
      .padStart(2, "0");
  });
  return `#${channels.join("")}`;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}
