/** Fits a function's name into a width, giving up its least telling parts first. */

const CLOSERS: Record<string, string> = { "<": ">", "(": ")" };
/** Names are cut to this many letters, which is far more than fits on any screen. */
const LONGEST_NAME = 4096;

/**
 * Replaces by `…` what stands in `opener` brackets that are nested `level` deep. A bracket counts
 * only right after a name, which spares `<gpu kernel>`, `(anonymous namespace)` and `operator<`.
 */
function collapse(name: string, opener: string, level: number): string {
  let [result, depth] = ["", 0];
  for (let i = 0; i < name.length; i++) {
    const character = name[i];
    const follows = () =>
      /[^\s:]$/.test(result.slice(-1)) && (opener === "(" || !/operator<?$/.test(result.slice(-9)));
    if (character === opener && (depth > 0 || follows())) {
      depth++;
      if (depth === level) result += name[i + 1] === CLOSERS[opener] ? opener : `${opener}…`;
      if (depth >= level) continue;
    } else if (character === CLOSERS[opener] && depth > 0 && name[i - 1] !== "-") {
      depth--;
    }
    if (depth < level) result += character;
  }
  return depth === 0 ? result : name;
}

/** Ever shorter spellings, the whole name first. */
export function spellings(name: string): string[] {
  const whole = name.slice(0, LONGEST_NAME);
  const noTemplates = collapse(whole, "<", 1);
  const noArguments = collapse(noTemplates, "(", 1);
  const noModule = noArguments.replace(/ \[[^\]]+\]$/, "");
  const bare = noModule.replace(/<…>|\(…\)( const)?/g, "");
  const lastTwo = bare.replace(/^.*::(?=[^:]+::[^:]+$)/, "…::");
  const last = bare.replace(/^.*::(?=[^:]+$)/, "");
  return [
    ...new Set([
      whole,
      collapse(whole, "<", 2),
      noTemplates,
      noArguments,
      noModule,
      bare,
      lastTwo,
      last,
    ]),
  ];
}

/** For where nothing can be measured: the longest spelling of no more than `most` letters. */
export function shortened(name: string, most: number): string {
  const choices = name.length <= most ? [name] : spellings(name);
  return (
    choices.find((text) => text.length <= most) ??
    `${[...(choices.at(-1) ?? "")].slice(0, most - 1).join("")}…`
  );
}

const widths = new Map<string, number>();
let measuringContext: CanvasRenderingContext2D | null = null;
let measuringFont = "";

export function textWidth(text: string, font: string): number {
  const key = `${font} ${text}`;
  let width = widths.get(key);
  if (width === undefined) {
    measuringContext ??= document.createElement("canvas").getContext("2d");
    if (measuringContext && measuringFont !== font) measuringContext.font = measuringFont = font;
    width = measuringContext?.measureText(text).width ?? 0;
    if (widths.size > 50_000) widths.clear();
    widths.set(key, width);
  }
  return width;
}

/** Letters take at least this many pixels on average, so a long text needn't be measured. */
const NARROWEST_LETTERS = 4;

/** The longest spelling of `name` that fits in `room` pixels, or else the shortest. */
export function fitted(name: string, room: number, font: string): { text: string; width: number } {
  const fits = (text: string) =>
    text.length * NARROWEST_LETTERS <= room && textWidth(text, font) <= room;
  const choices = fits(name) ? [name] : spellings(name);
  const text = choices.find(fits) ?? choices.at(-1) ?? name;
  return { text, width: textWidth(text, font) };
}

export function fontOfSize(pixels: number): string {
  return `${pixels}px ${getComputedStyle(document.body).fontFamily}`;
}

/**
 * The text for a box on a canvas. If even the shortest spelling is too wide, its end is cut off.
 */
export function boxLabel(name: string, room: number, font: string): string {
  const { text, width } = fitted(name, room, font);
  if (width <= room) return text;
  return `${text.slice(0, Math.max(Math.floor((text.length * room) / width) - 2, 1))}…`;
}
