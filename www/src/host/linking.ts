/** Joins the two parts that scripts/split.mjs makes of the core. */

import { initSync } from "../../pkg/callscope";

/** A module that exports what it imports, which turns a function into one that a table can hold. */
const WRAPPER = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 2, 5, 1, 0, 0, 0, 0, 7, 4, 1, 0, 0, 0,
];

/**
 * Returns a function that adds the rest. If the core needs that before it was added, it gets it
 * from `getRest`, in the middle of the call.
 */
export function startCore(
  first: WebAssembly.Module,
  getRest: () => WebAssembly.Module,
): (rest: WebAssembly.Module) => void {
  const exports = initSync({ module: first }) as unknown as WebAssembly.Exports;
  const table = exports.__slots as WebAssembly.Table;
  // A second instance would only fill the same slots again.
  const link = (rest: WebAssembly.Module) => {
    const imported = WebAssembly.Module.imports(rest).filter(({ module }) => module === "slots");
    const slots = Object.fromEntries(imported.map(({ name }) => [name, table.get(Number(name))]));
    new WebAssembly.Instance(rest, { first: exports, slots });
  };
  const loader = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(WRAPPER)), {
    "": { "": () => link(getRest()) },
  });
  table.set(0, loader.exports[""]);
  return link;
}
