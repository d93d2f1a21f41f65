import { COMMANDS } from "../page/commands";
import { isInNotebook } from "../page/notebook";
import { changeSetup, configure } from "../page/opening";
import { opened } from "../page/store";
import { AddressForm } from "../ui/AddressForm";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/messages";
import { RunTable } from "./RunTable";

export function InputsDialog() {
  if (!opened.value) return null;
  const { overview } = opened.value;
  const { setup, filteredOut } = overview;
  const conditions = setup.where?.join(", ");
  const infer = (labels: string) => changeSetup({ type: "infer", labels });
  return (
    <Dialog title="Inputs">
      <Failure />
      <RunTable overview={overview} />
      {filteredOut.length > 0 && <p class="fact-name">Left out: {filteredOut.join(", ")}</p>}
      {setup.isLiteral && (
        <p class="fact-name">This link is from an earlier version, and keeps its grouping.</p>
      )}
      <div class="run-fields">
        <label>
          Labels from paths
          <input
            type="text"
            key={setup.labels}
            placeholder="np{ranks}/rank{rank}.perf"
            title="It fits the end of each path. Files that differ only in {rank} are one run. * is any text within a name."
            spellcheck={false}
            defaultValue={setup.labels}
            onChange={({ currentTarget }) => infer(currentTarget.value)}
          />
        </label>
        <label>
          Only runs where
          <input
            type="text"
            key={conditions}
            placeholder="ranks=4, ranks=8"
            spellcheck={false}
            defaultValue={conditions}
            onChange={({ currentTarget }) =>
              configure({
                where: currentTarget.value.split(",").flatMap((own) => own.trim() || []),
              })
            }
          />
        </label>
        <button
          type="button"
          class="button"
          title="Forget the grouping, the names and the counts that you have typed"
          onClick={() => infer(setup.labels ?? "")}
        >
          Infer runs anew
        </button>
      </div>
      <label class="choice">
        <input
          type="checkbox"
          checked={setup.ontoFirst}
          onChange={({ currentTarget }) => configure({ ontoFirst: currentTarget.checked })}
        />
        Merge only onto the first input's tree
      </label>
      {!isInNotebook && <AddInputs />}
    </Dialog>
  );
}

function AddInputs() {
  return (
    <>
      <div class="actions">
        <button type="button" class="button" onClick={COMMANDS.openFolder.run}>
          Add a folder
        </button>
        <button type="button" class="button" onClick={COMMANDS.openFiles.run}>
          Add files
        </button>
      </div>
      <AddressForm label="Add address" />
    </>
  );
}
