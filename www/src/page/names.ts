/** Fits a function's name into a width, giving up its least telling parts first. */

const CLOSERS: Record<string, string> = { "<": ">", "(": ")" };
/** Far more than fits on any screen. */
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
      /[\w>)\]…]$/.test(result.slice(-1)) && !/operator[<>]?$/.test(result.slice(-9));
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

const measured = new Map<string, { text: string; width: number }[]>();
let ruler: CanvasRenderingContext2D | null = null;

export function textWidth(text: string, font: string): number {
  ruler ??= document.createElement("canvas").getContext("2d");
  if (!ruler) return 0;
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** The longest spelling that fits, or else the shortest. */
export function fitted(name: string, width: number, font: string): { text: string; width: number } {
  const key = `${font} ${name}`;
  if (measured.size > 20_000) measured.clear();
  const choices =
    measured.get(key) ?? spellings(name).map((text) => ({ text, width: textWidth(text, font) }));
  measured.set(key, choices);
  return choices.find((choice) => choice.width <= width) ?? choices.at(-1) ?? { text: name, width };
}

export function fontOfSize(pixels: number): string {
  return `${pixels}px ${getComputedStyle(document.body).fontFamily}`;
}
