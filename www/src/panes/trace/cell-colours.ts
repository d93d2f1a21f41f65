/** The names and colours of a trace's cells, and rasters as images. */

import type { Caption, Raster, TracePicture } from "../../../pkg/callscope";
import type { Spelled } from "../../page/names";
import { colourOf, fadedColour, hex } from "../../ui/colours";

/** The names of the caption numbers that come before those of the functions. */
const SPECIAL = ["no record", "idle", "unknown context"];
export const IDLE = 1;

export function isFunction(number: number): boolean {
  return number >= SPECIAL.length;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

export class CellColours {
  readonly #captions: Caption[];
  readonly #shared = new Map<string, number>();
  readonly #pixels: Float64Array;
  readonly #images = new Map<Raster, HTMLCanvasElement>();

  constructor(
    readonly picture: TracePicture,
    private readonly isDark: boolean,
  ) {
    this.#captions = JSON.parse(picture.captions);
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
    if (caption) return hex(colourOf(caption, this.isDark));
    return number === IDLE ? "#00000000" : themeColour(number === 0 ? "page" : "error");
  }

  isFaded(cell: number): boolean {
    return this.picture.isLit && cell % 2 === 0 && isFunction(cell >> 1);
  }

  /**
   * A cell's colour, as the bytes of an `ImageData` read in little-endian. It is cached by colour,
   * since thousands of functions share a few.
   */
  #pixel(cell: number): number {
    const caption = this.#captions[(cell >> 1) - SPECIAL.length];
    const own =
      caption && (this.isFaded(cell) ? fadedColour(this.isDark) : colourOf(caption, this.isDark));
    const key = cell % 2 === 1 ? "lit" : `${own ?? cell}`;
    let pixel = this.#shared.get(key);
    if (pixel === undefined) {
      const colour =
        cell % 2 === 1 ? themeColour("match-box") : own ? hex(own) : this.colour(cell >> 1);
      const digits = (colour.length === 4 ? colour.replace(/\w/g, "$&$&") : colour)
        .slice(1)
        .padEnd(8, "f");
      pixel = Number.parseInt(digits.replace(/(..)(..)(..)(..)/, "$4$3$2$1"), 16);
      this.#shared.set(key, pixel);
    }
    return pixel;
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
