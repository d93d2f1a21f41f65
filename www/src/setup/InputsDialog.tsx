import type { InputSetup } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { configure } from "../page/opening";
import { opened } from "../page/store";
import { AddressForm } from "../ui/AddressForm";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";

function change({ id }: InputSetup, part: InputSetup): void {
  configure(({ setup }) => ({
    inputs: setup.inputs.map((input) => (input.id === id ? { ...input, ...part } : input)),
  }));
}

function move({ id }: InputSetup, by: number): void {
  configure(({ setup: { inputs } }) => {
    const index = inputs.findIndex((input) => input.id === id);
    const moved = inputs.slice(index, index + 1);
    return { inputs: inputs.toSpliced(index, 1).toSpliced(Math.max(index + by, 0), 0, ...moved) };
  });
}

export function InputsDialog() {
  if (!opened.value) return null;
  const { setup, measuredRanks } = opened.value.overview;
  const { inputs } = setup;
  const usedCount = inputs.filter(({ removed }) => !removed).length;
  return (
    <Dialog title="Inputs">
      <ol class="inputs">
        {inputs.map((input, index) => (
          <li key={input.id}>
            <input
              type="text"
              aria-label={`Name of ${input.id}`}
              defaultValue={input.name ?? input.id}
              disabled={input.removed}
              onChange={({ currentTarget }) =>
                change(input, { name: currentTarget.value.trim() || undefined })
              }
            />
            <label>
              <input
                type="number"
                min={1}
                max={2 ** 31}
                aria-label={`Ranks of ${input.id}`}
                defaultValue={input.ranks ?? measuredRanks[index]}
                onChange={({ currentTarget: field }) =>
                  field.reportValidity() &&
                  change(input, { ranks: field.valueAsNumber || undefined })
                }
              />{" "}
              ranks
            </label>
            <button
              type="button"
              class="tool"
              aria-label={`Move ${input.id} up`}
              disabled={index === 0}
              onClick={() => move(input, -1)}
            >
              <Icon name="up" />
            </button>
            <button
              type="button"
              class="tool"
              aria-label={`Move ${input.id} down`}
              disabled={index === inputs.length - 1}
              onClick={() => move(input, 1)}
            >
              <Icon name="down" />
            </button>
            <button
              type="button"
              class="tool"
              disabled={!input.removed && usedCount === 1}
              onClick={() => change(input, { removed: !input.removed })}
            >
              {input.removed ? "Put back" : "Remove"}
            </button>
          </li>
        ))}
      </ol>
      <label class="choice">
        <input
          type="checkbox"
          checked={setup.ontoFirst}
          onChange={({ currentTarget }) => configure({ ontoFirst: currentTarget.checked })}
        />
        Merge only onto the first input's tree
      </label>
      <div class="actions">
        <button type="button" class="button" onClick={COMMANDS.openFolder.run}>
          Add a folder
        </button>
        <button type="button" class="button" onClick={COMMANDS.openFiles.run}>
          Add files
        </button>
      </div>
      <AddressForm label="Add address" />
    </Dialog>
  );
}
