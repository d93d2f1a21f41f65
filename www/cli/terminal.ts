/** Writes to the user's terminal, and checks the values of flags. */

import { writeSync } from "node:fs";

/** Escapes control characters, so that text from a profile can't command the terminal. */
function printable(text: string): string {
  const escaped = (control: string) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/\p{Cc}/gu, escaped);
}

export function warn(message: string): void {
  console.error(`callscope: ${message.split("\n").map(printable).join("\n")}`);
}

/** Blocks until all is written, so that a large report never piles up in memory. */
export function print(bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(1, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // The reader, such as `head`, has seen enough. The status stays what it is.
      if (code === "EPIPE") process.exit();
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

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
