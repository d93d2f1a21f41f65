/** The names and colours of a trace's cells, and rasters as images. */

import type { Caption, Raster, TracePicture } from "../../../pkg/callscope";
import type { Spelled } from "../../page/names";
import { fadedColour, hex, inkOn, paleColourOf, themeColour } from "../../ui/colours";

/** The names of the caption numbers that come before those of the functions. */
const SPECIAL = ["no record", "idle", "unknown context"];
export const IDLE = 1;

export function isFunction(number: number): boolean {
  return number >= SPECIAL.length;
}

export class CellColours {
  readonly lit = themeColour("match-box");
  readonly faded: string;
  readonly #muted = themeColour("muted");
  readonly #captions: Caption[];
  readonly #strong: Map<number, string>;
  readonly #pale = new Map<number, string>();
  readonly #pixels: Float64Array;
  readonly #images = new Map<Raster, HTMLCanvasElement>();

  constructor(
    readonly picture: TracePicture,
    private readonly isDark: boolean,
  ) {
    this.faded = hex(fadedColour(isDark));
    this.#captions = JSON.parse(picture.captions);
    this.#strong = new Map(picture.colours);
    this.#pixels = new Float64Array(2 * (this.#captions.length + SPECIAL.length)).fill(-1);
  }

  caption(number: number): Spelled {
    return (
      this.#captions[number - SPECIAL.length] ?? { name: SPECIAL[number] ?? "", spellings: [] }
    );
  }

  /** Idle time is transparent, so that the hatching behind the picture shows there. */
  colour(number: number): string {
    const caption = this.#captions[number - SPECIAL.length];
    if (caption) return this.#strong.get(number) ?? this.#paleColour(caption);
    return number === IDLE ? "#00000000" : themeColour(number === 0 ? "page" : "error");
  }

  /** These are kept by their hue, since ten thousand functions may share them. */
  #paleColour(caption: Caption): string {
    const colour = paleColourOf(caption, this.isDark);
    const known = this.#pale.get(colour[2]) ?? hex(colour);
    this.#pale.set(colour[2], known);
    return known;
  }

  #colourOfCell(cell: number): string {
    if (cell % 2 === 1) return this.lit;
    return this.#isFaded(cell) ? this.faded : this.colour(cell >> 1);
  }

  #isFaded(cell: number): boolean {
    return this.picture.isLit && cell % 2 === 0 && isFunction(cell >> 1);
  }

  /** The colour in which a name can be read on a cell. */
  ink(cell: number): string {
    return this.#isFaded(cell) ? this.#muted : inkOn(this.#colourOfCell(cell));
  }

  /** A cell's colour, as the bytes of an `ImageData` read in little-endian. */
  #pixel(cell: number): number {
    const colour = this.#colourOfCell(cell);
    const digits = (colour.length === 4 ? colour.replace(/\w/g, "$&$&") : colour)
      .slice(1)
      .padEnd(8, "f");
    return Number.parseInt(digits.replace(/(..)(..)(..)(..)/, "$4$3$2$1"), 16);
  }

  image(raster: Raster): HTMLCanvasElement | undefined {
    const { width, cells } = raster;
    if (cells.length === 0 || this.#images.has(raster)) return this.#images.get(raster);
    const data = new ImageData(width, cells.length / width);
    const [pixels, known] = [new Uint32Array(data.data.buffer), this.#pixels];
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i] ?? 0;
      if (known[cell] === -1) known[cell] = this.#pixel(cell);
      pixels[i] = known[cell] ?? 0;
    }
    const canvas = Object.assign(document.createElement("canvas"), { width, height: data.height });
    canvas.getContext("2d")?.putImageData(data, 0, 0);
    this.#images.set(raster, canvas);
    return canvas;
  }
}

export function hatching(context: CanvasRenderingContext2D): CanvasPattern | string {
  const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
  const tileContext = tile.getContext("2d");
  if (!tileContext) return themeColour("line");
  tileContext.fillStyle = themeColour("page");
  tileContext.fillRect(0, 0, 6, 6);
  tileContext.fillStyle = themeColour("hatch");
  for (let i = 0; i < 6; i++) tileContext.fillRect(i, 5 - i, 1, 1);
  return context.createPattern(tile, "repeat") ?? themeColour("line");
}
