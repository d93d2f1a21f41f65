/**
 * What a command is. The palette, the key sheet, the menus and the tooltips are made from commands.
 */

import type { Screen } from "../../pkg/callscope";
import { screen } from "./store";

export interface KeyBinding {
  label: string;
  /** As `KeyboardEvent.key` spells them, after `Ctrl+` and `Shift+`. Ctrl stands for ⌘ too. */
  keys: string[];
  /** The heading in the key sheet. Only the commands of "General" work without a profile. */
  group: string;
}

export interface Command extends KeyBinding {
  run(): void;
  /** Other words by which the palette finds it. */
  synonyms?: string;
}

export function alsoCalled(synonyms: string, own: Command): Command {
  return { ...own, synonyms };
}

export function command(group: string, label: string, keys: string[], run: () => unknown): Command {
  return { group, label, keys, run };
}

/** A command with no key, which only the palette offers. */
export function paletteEntry(label: string, run: () => unknown): Command {
  return command("General", label, [], run);
}

/** A palette entry for what needs a value: it shows the field, and gives it the focus. */
export function fieldEntry(label: string, show: () => unknown, selector: string): Command {
  return paletteEntry(label, async () => {
    await show();
    // The field is drawn within a few frames.
    for (let frame = 0; frame < 60 && !document.querySelector(selector); frame++)
      await new Promise(requestAnimationFrame);
    document.querySelector<HTMLElement>(selector)?.focus();
  });
}

export function titled(title: string, commands: Command[]): Command[] {
  return commands.map((own) => ({ ...own, label: `${title}: ${own.label}` }));
}

export const withScreen = (run: (screen: Screen) => unknown) => () =>
  screen.value && run(screen.value);
export const element = (id: string) => document.getElementById(id);

export function tooltip({ label, keys }: Command): string {
  return keys[0] ? `${label} (${keyName(keys[0])})` : label;
}

export function keyName(key: string): string {
  const name = key.replace(/(^|\+)[a-z]$/, (letter) => letter.toUpperCase());
  return /Mac/.test(navigator.platform) ? name.replace("Ctrl+", "⌘") : name;
}
