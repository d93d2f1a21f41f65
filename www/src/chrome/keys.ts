/** Every command that has a key, and the listener that runs them. */

import type { Command } from "../page/command";
import { COMMANDS, isOffered } from "../page/commands";
import { opened } from "../page/store";
import { PANES, SIDE_PANES, TABS } from "../panes/registry";

/** The commands on the keys 1 to 9 are listed first, in that order. */
const rank = ({ keys: [key] }: Command) => Number(key) || 10;

export const ALL_COMMANDS = [
  ...TABS.map(([, command]) => command),
  ...SIDE_PANES.flatMap(({ toggle }) => toggle?.command ?? []),
  ...PANES.flatMap(({ commands = [] }) => commands),
  ...Object.values(COMMANDS).filter(isOffered),
].sort((a, b) => rank(a) - rank(b));

export function listenToKeys(): void {
  addEventListener("keydown", (event) => {
    const target = event.composedPath()[0] as HTMLElement;
    const isTyping = target.matches?.(
      "input:not([type=checkbox], [type=radio]), select, .cm-panel *",
    );
    // A dialog loses the focus when its field is drawn anew, and must still get its Escape.
    if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
    const isLetter = /^[a-z]$/i.test(event.key);
    const letter = event.shiftKey ? `Shift+${event.key.toUpperCase()}` : event.key.toLowerCase();
    const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (isLetter ? letter : event.key);
    if (isTyping && !COMMANDS.palette.keys.includes(key)) return;
    // The code can't be edited, so keys work there too. But the page can't see what is selected in it.
    if (key === "Ctrl+c" && (target.isContentEditable || getSelection()?.toString())) return;
    const found = ALL_COMMANDS.find(({ keys }) => keys.includes(key));
    if (!found || (!opened.value && found.group !== "General")) return;
    event.preventDefault();
    found.run();
  });
}
