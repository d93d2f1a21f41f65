// Splits the core into what a first view needs, and the rest. www/src/host/linking.ts joins them.
//
// Both parts number all functions as the whole does, so no instruction is rewritten. Where a part
// lacks a function that it calls, that has a stub for a body, which calls through a shared table.
// Slot 0 of the table holds a function of the host's that loads the rest.

import {
  bytes,
  KINDS,
  list,
  moduleOf,
  number,
  Reader,
  SECTIONS,
  sectionsOf,
  sized,
} from "./wasm-binary.mjs";

const OP = {
  unreachable: 0,
  if: 4,
  end: 0x0b,
  callIndirect: 0x11,
  localGet: 0x20,
  tableGet: 0x25,
  i32Const: 0x41,
  isNull: 0xd1,
};
const [FUNCREF, NO_RESULT] = [0x70, 0x40];

/** @param {Buffer} whole */
function parse(whole) {
  const sections = sectionsOf(whole);
  /** @type {(id: number) => Reader} */
  const section = (id) => new Reader(sections.find(([own]) => own === id)?.[1] ?? bytes(0));
  const imports = section(SECTIONS.import).list((reader) => {
    const [, name, kind] = [reader.sized(), reader.sized(), reader.byte()];
    if (kind !== KINDS.function) throw new Error(`The import ${name} is no function.`);
    return reader.number();
  });
  return {
    sections: sections.filter(([id]) => id !== SECTIONS.custom),
    importCount: imports.length,
    /** By type, its parameters and its results. */
    signatures: section(SECTIONS.type).list((reader) =>
      [reader.byte(), reader.sized().length, reader.sized().length].slice(1),
    ),
    types: [...imports, ...section(SECTIONS.function).list((reader) => reader.number())],
    tables: section(SECTIONS.table).list((reader) => {
      const [type, hasMaximum] = [reader.byte(), reader.byte(), reader.number()];
      if (hasMaximum) reader.number();
      return type;
    }),
    globals: section(SECTIONS.global).list((reader) =>
      [reader.byte(), reader.byte(), reader.byte(), reader.number(), reader.byte()].slice(0, 2),
    ),
    exported: section(SECTIONS.export)
      .list((reader) => [reader.sized().length, reader.byte(), reader.number()])
      .flatMap(([, kind, index = 0]) => (kind === KINDS.function ? [index] : [])),
    /** The functions whose address is taken. */
    addressed: section(SECTIONS.element)
      .list((reader) => {
        const hasTable = reader.number() === 2;
        const offset = [
          hasTable && reader.number(),
          reader.byte(),
          reader.number(),
          reader.byte(),
          hasTable && reader.byte(),
        ];
        if (offset[3] !== OP.end) throw new Error("An element segment is of an unexpected form.");
        return reader.list((entry) => entry.number());
      })
      .flat(),
    bodies: section(SECTIONS.code).list((reader) => reader.sized()),
  };
}

/**
 * @param {Buffer} whole
 * @param {Map<number, number[]>} callees
 * @param {(index: number) => boolean} isDeferred these go, and with them all that only they call
 */
export function split(whole, callees, isDeferred) {
  const { sections, importCount, signatures, types, tables, globals, exported, addressed, bodies } =
    parse(whole);
  const [kept, entries] = [new Set([...Array(importCount).keys()]), new Set()];
  const reached = new Set([...exported, ...addressed]);
  for (const index of reached) {
    (index >= importCount && isDeferred(index) ? entries : kept).add(index);
    for (const callee of kept.has(index) ? (callees.get(index) ?? []) : []) reached.add(callee);
  }
  const deferred = [...types.keys()].filter((index) => !kept.has(index));
  const lent = [
    ...new Set([
      ...Array(importCount).keys(),
      ...deferred.flatMap((index) => callees.get(index) ?? []),
    ]),
  ].filter((index) => kept.has(index));
  const slots = new Map([...lent, ...entries].map((index, position) => [index, position + 1]));
  const [table, plainType] = [
    number(tables.length),
    signatures.findIndex(([parameters, results]) => !parameters && !results),
  ];

  /** @param {number} index */
  const stub = (index) => {
    const [slot, type] = [slots.get(index), types[index] ?? 0];
    if (!slot) return bytes(0, OP.unreachable, OP.end);
    const load = bytes(
      OP.i32Const,
      number(slot),
      OP.tableGet,
      table,
      OP.isNull,
      OP.if,
      NO_RESULT,
      OP.i32Const,
      0,
      OP.callIndirect,
      number(plainType),
      table,
      OP.end,
    );
    const parameters = Array.from({ length: signatures[type]?.[0] ?? 0 }, (_, local) =>
      bytes(OP.localGet, number(local)),
    );
    return bytes(
      0,
      kept.has(index) ? [] : load,
      parameters,
      OP.i32Const,
      number(slot),
      OP.callIndirect,
      number(type),
      table,
      OP.end,
    );
  };
  /** @param {boolean} isFirst */
  const code = (isFirst) =>
    list(
      bodies.map((body, own) =>
        sized(kept.has(own + importCount) === isFirst ? body : stub(own + importCount)),
      ),
    );
  /** @type {(firstSlot: number, functions: number[]) => Buffer} */
  const segment = (firstSlot, functions) =>
    bytes(2, table, OP.i32Const, number(firstSlot), OP.end, 0, list(functions.map(number)));
  const shared = [
    ...[...tables, FUNCREF].map((type, index) => ({
      name: index < tables.length ? `__table${index}` : "__slots",
      kind: KINDS.table,
      index,
      type: [type, 0, 0],
    })),
    ...globals.map((type, index) => ({
      name: `__global${index}`,
      kind: KINDS.global,
      index,
      type,
    })),
  ];

  /** @type {Record<number, (content: Buffer) => Buffer>} */
  const firstChanges = {
    [SECTIONS.table]: (content) => list([bytes(FUNCREF, 0, number(slots.size + 1))], content),
    [SECTIONS.export]: (content) =>
      list(
        shared.map(({ name, kind, index }) => bytes(sized(name), kind, number(index))),
        content,
      ),
    [SECTIONS.element]: (content) => list([segment(1, lent)], content),
    [SECTIONS.code]: () => code(true),
  };
  /** @type {Record<number, (content: Buffer) => Buffer>} */
  const restSections = {
    [SECTIONS.type]: (content) => content,
    [SECTIONS.import]: () =>
      list([
        ...types
          .slice(0, importCount)
          .map((type, index) =>
            bytes(sized("slots"), sized(String(slots.get(index))), KINDS.function, number(type)),
          ),
        ...[...shared, { name: "memory", kind: KINDS.memory, type: [0, 0] }].map(
          ({ name, kind, type }) => bytes(sized("first"), sized(name), kind, type),
        ),
      ]),
    [SECTIONS.function]: (content) => content,
    [SECTIONS.element]: () => list([segment(1 + lent.length, [...entries])]),
    [SECTIONS.code]: () => code(false),
  };
  return {
    first: moduleOf(sections.map(([id, content]) => [id, firstChanges[id]?.(content) ?? content])),
    rest: moduleOf(
      sections.flatMap(([id, content]) => {
        const own = restSections[id]?.(content);
        return own ? [[id, own]] : [];
      }),
    ),
  };
}
