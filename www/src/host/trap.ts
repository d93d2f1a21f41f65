/** Says why the core stopped. */

/** After a trap, the core's memory is in no known state. A stack overflow is a `RangeError`. */
export function isTrap(error: unknown): boolean {
  return error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
}

/**
 * A panic brings its own message. Only a failed allocation ends in the instruction `unreachable`,
 * which every browser names. A list that would pass 2 GiB is a "capacity overflow".
 */
export function explainTrap(message: string): string {
  const isOfMemory = /^unreachable|capacity overflow/i.test(message);
  return isOfMemory
    ? "Callscope's core stopped, because the profile needs more than the 4 GiB of memory that " +
        "WebAssembly has, or more than is free. The command in Callscope's wheel has no such limit."
    : `Callscope's core stopped. This is a fault in Callscope: ${message.replaceAll("\n", " ")}.`;
}
