/** Writes to the user's terminal, and checks the values of flags. */

import { writeSync } from "node:fs";
import { isatty } from "node:tty";

export const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Escapes control characters but the line feed, so that text from a profile can't command the terminal. */
function printable(text: string): string {
  const escaped = (control: string) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/[^\P{Cc}\n]/gu, escaped);
}

export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\x0a");
}

/** Quotes `text`, so that a POSIX shell takes it as one word and runs nothing in it. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function warn(message: string): void {
  console.error(`callscope: ${printable(message)}`);
}

/** Calls `transfer` again while a descriptor that doesn't block has nothing to give or take. */
export function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/**
 * A function that blocks until all is written, so that a large report never piles up in memory.
 * Files and pipes get the exact bytes. On a terminal, control characters are escaped.
 */
export function writerTo(descriptor: number): (bytes: Uint8Array) => void {
  const decoder = isatty(descriptor) ? new TextDecoder() : undefined;
  return (content) => {
    const text = decoder?.decode(content, { stream: true });
    const bytes = text === undefined ? content : Buffer.from(printable(text));
    try {
      for (let written = 0; written < bytes.length; ) {
        written += whenReady(() => writeSync(descriptor, bytes, written));
      }
    } catch (error) {
      // The reader, such as `head`, has seen enough. The status stays what it is.
      if ((error as NodeJS.ErrnoException).code === "EPIPE") process.exit();
      throw error;
    }
  };
}

export const print = writerTo(1);

export function oneOf<T extends string>(
  flag: string,
  value: string | undefined,
  choices: T[],
): T | undefined {
  const choice = choices.find((choice) => choice === value);
  if (value === undefined || choice) return choice;
  throw new Error(`${flag} is "${value}", but must be one of ${choices.join(", ")}.`);
}

export function wholeNumber(
  flag: string,
  value: string | undefined,
  most: number,
): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d+$/.test(value) && Number(value) <= most) return Number(value);
  throw new Error(`${flag} is "${value}", but must be a whole number from 0 to ${most}.`);
}

export function percentOf(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d*\.?\d+(e-?\d+)?%?$/.test(value)) return Number.parseFloat(value);
  throw new Error(`${flag} is "${value}", but must be a percent, such as 0.5.`);
}

const BYTES_PER_UNIT = new Map([
  ["", 1],
  ["b", 1],
  ["kb", 1e3],
  ["mb", 1e6],
  ["gb", 1e9],
  ["kib", 2 ** 10],
  ["mib", 2 ** 20],
  ["gib", 2 ** 30],
]);

/** A size below 1 kB is refused, since it is most likely a number whose unit was forgotten. */
export function byteSize(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const [, number, unit = ""] = /^(\d*\.?\d+) ?([a-z]*)$/.exec(value.toLowerCase()) ?? [];
  const size = Math.floor(Number(number) * (BYTES_PER_UNIT.get(unit) ?? Number.NaN));
  if (Number.isSafeInteger(size) && size >= 1e3) return size;
  throw new Error(
    `${flag} is "${value}", but must be a size of 1kB or more, such as 25MiB or 50MB.`,
  );
}

export function sizeInWords(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const rounded = Number(bytes.toPrecision(3));
  const power = units.findLastIndex((_, power) => power === 0 || rounded >= 1000 ** power);
  return `${rounded / 1000 ** power} ${units[power]}`;
}
