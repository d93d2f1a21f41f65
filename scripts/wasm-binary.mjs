// As much of WebAssembly's binary format as splitting a module needs.

export const SECTIONS = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  memory: 5,
  global: 6,
  export: 7,
  element: 9,
  code: 10,
};
export const KINDS = { function: 0, table: 1, memory: 2, global: 3 };
const PREAMBLE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

export class Reader {
  position = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.position >= this.bytes.length;
  }

  byte() {
    return this.bytes.readUInt8(this.position++);
  }

  number() {
    const byte = this.byte();
    /** @type {number} */
    const rest = byte < 128 ? 0 : this.number();
    return (byte & 127) + 128 * rest;
  }

  /** Bytes with their count before them. */
  sized() {
    const length = this.number();
    this.position += length;
    return this.bytes.subarray(this.position - length, this.position);
  }

  /**
   * @template T
   * @param {(reader: Reader) => T} item
   */
  list(item) {
    return Array.from({ length: this.number() }, () => item(this));
  }
}

/**
 * The sections in their order, each with its id.
 * @param {Buffer} module
 */
export function sectionsOf(module) {
  const reader = new Reader(module.subarray(PREAMBLE.length));
  /** @type {[number, Buffer][]} */
  const sections = [];
  while (!reader.isDone) sections.push([reader.byte(), reader.sized()]);
  return sections;
}

/** @typedef {number | Uint8Array} Piece */

/** @param {(Piece | Piece[])[]} pieces */
export function bytes(...pieces) {
  return Buffer.concat(
    pieces.flat().map((piece) => (typeof piece === "number" ? Uint8Array.of(piece) : piece)),
  );
}

/**
 * Also sound where a signed number is expected.
 * @param {number} value
 * @returns {Buffer}
 */
export function number(value) {
  return value < 64 ? bytes(value) : bytes((value & 127) | 128, number(value >> 7));
}

/** @param {Uint8Array | string} content */
export function sized(content) {
  const own = Buffer.from(content);
  return bytes(number(own.length), own);
}

/**
 * @param {Uint8Array[]} items
 * @param {Buffer} [earlier] a list that they are appended to
 */
export function list(items, earlier = bytes(0)) {
  const reader = new Reader(earlier);
  return bytes(number(reader.number() + items.length), earlier.subarray(reader.position), items);
}

/** @param {[number, Buffer][]} sections */
export function moduleOf(sections) {
  return bytes(PREAMBLE, ...sections.map(([id, content]) => bytes(id, sized(content))));
}
