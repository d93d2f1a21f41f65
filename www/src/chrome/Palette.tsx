/** Finds any command by a few words. */

import { useState } from "preact/hooks";
import type { Command } from "../page/command";
import { keyName } from "../page/command";
import { useAnswer } from "../page/hooks";
import { dialog, opened, screen } from "../page/store";
import { closeDialog, Dialog } from "../ui/Dialog";
import { entries, startEntries } from "./palette-entries";

/** The list is cut off here, since a profile may have a thousand metrics, each with a command. */
const MOST_LISTED = 200;

/** The commands that contain all words of `text`, first those that have the words earliest. */
function fitting(commands: Command[], text: string): Command[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const place = ({ label, group, synonyms = "" }: Command) => {
    const places = words.map((word) => `${label} ${synonyms} ${group}`.toLowerCase().indexOf(word));
    return places.includes(-1) ? -1 : Math.max(0, ...places);
  };
  return commands.filter((own) => place(own) >= 0).sort((a, b) => place(a) - place(b));
}

function run(command: Command): void {
  // Closing the dialog returns the focus first, because some commands act on the focused pane.
  closeDialog();
  dialog.value = undefined;
  command.run();
}

export function Palette() {
  const [text, setText] = useState("");
  const [choice, setChoice] = useState(0);
  const core = opened.value?.core;
  const { recipes = [] } = useAnswer(() => core?.ask("formulaList"), []) ?? {};
  const all =
    opened.value && screen.value
      ? entries({ opened: opened.value, screen: screen.value }, recipes)
      : startEntries();
  const listed = fitting(all, text).slice(0, MOST_LISTED);

  const onKeyDown = (event: KeyboardEvent) => {
    const [step, chosen] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], listed[choice]];
    if (step) setChoice((choice + step + listed.length) % (listed.length || 1));
    else if (event.key === "Enter" && chosen) run(chosen);
    else return;
    event.preventDefault();
  };

  return (
    <Dialog title="Commands">
      <div class="palette">
        <input
          type="text"
          role="combobox"
          aria-label="Command"
          aria-expanded={listed.length > 0}
          aria-controls="commands"
          aria-activedescendant={listed[choice] && `command-${choice}`}
          placeholder="Type a few words"
          autocomplete="off"
          spellcheck={false}
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            setChoice(0);
          }}
          onKeyDown={onKeyDown}
        />
        <div id="commands" role="listbox" aria-label="Commands" hidden={listed.length === 0}>
          {listed.map((command, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the field takes the keys
            <div
              role="option"
              tabIndex={-1}
              key={index}
              id={`command-${index}`}
              aria-selected={index === choice}
              ref={(option) =>
                void (index === choice && option?.scrollIntoView({ block: "nearest" }))
              }
              onClick={() => run(command)}
            >
              <span>{command.label}</span>
              {command.keys[0] && <kbd>{keyName(command.keys[0])}</kbd>}
            </div>
          ))}
        </div>
        {listed.length === 0 && <p class="fact-name">No command has these words.</p>}
      </div>
    </Dialog>
  );
}
