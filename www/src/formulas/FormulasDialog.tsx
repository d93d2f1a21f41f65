/** The user's formulas, the recipes that fit the profile, and the editor. */

import { useState } from "preact/hooks";
import type { Definition, Recipe } from "../../pkg/callscope";
import { download } from "../page/download";
import { useAnswer } from "../page/hooks";
import { act, fail, opened, say } from "../page/store";
import { counted } from "../page/wording";
import { closeDialog, Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { FormulaEditor } from "./FormulaEditor";
import "./formulas.css";

const LARGEST_FILE_MB = 4;

export function FormulasDialog() {
  const { core, overview } = opened.value ?? {};
  const list = useAnswer(() => core?.ask("formulaList"), [overview]);
  const [edited, setEdited] = useState<Definition>();
  const [problem, setProblem] = useState<string>();
  const [loaded, setLoaded] = useState<Definition[]>();
  if (!core) return null;

  const namesakeOf = ({ name }: Definition) =>
    list?.formulas.find(([own]) => own.name === name.trim())?.[0];
  const clashes = (definition: Definition) => {
    const own = namesakeOf(definition);
    return (
      own && (["formula", "unit", "format"] as const).some((key) => own[key] !== definition[key])
    );
  };
  const add = async (definitions: Definition[]) => {
    setLoaded(undefined);
    say(`${counted(definitions.length, "formula")} loaded`);
    await act({ type: "addFormulas", definitions });
  };
  const load = async ({ currentTarget }: Event) => {
    const picker = currentTarget as HTMLInputElement;
    const [file] = picker.files ?? [];
    picker.value = "";
    if (!file) return;
    try {
      if (file.size > LARGEST_FILE_MB * 1e6)
        throw new Error(`It is larger than ${LARGEST_FILE_MB} MB.`);
      const definitions = await core.call("readFormulaFile", await file.text());
      setProblem(undefined);
      if (definitions.some(clashes)) setLoaded(definitions);
      else await add(definitions);
    } catch (error) {
      setProblem(`${file.name}: ${(error as Error).message}`);
    }
  };
  const save = () =>
    core.ask("formulaFile").then((text) => download(new Blob([text]), "formulas", "json"), fail);
  const remove = async (name: string) => {
    setProblem((await act({ type: "undefine", name }))?.remarks[0]);
    if (edited?.name === name) setEdited(undefined);
  };

  return (
    <Dialog title="Formulas">
      <div class="formulas">
        <FormulaEditor
          key={edited?.name}
          core={core}
          edited={edited}
          onCancel={() => setEdited(undefined)}
        />
        {list && list.recipes.length > 0 && (
          <section aria-label="Recipes">
            <h3>Recipes for this profile</h3>
            {list.recipes.map((recipe) => (
              <RecipeRow key={recipe.title} recipe={recipe} />
            ))}
          </section>
        )}
        <section aria-label="Your formulas">
          <h3>
            Your formulas
            <span class="spring" />
            <button
              type="button"
              class="tool link"
              onClick={() => document.getElementById("pick-formulas")?.click()}
            >
              Load
            </button>
            <button
              type="button"
              class="tool link"
              disabled={!list?.formulas.length}
              onClick={save}
            >
              Save
            </button>
          </h3>
          <input
            id="pick-formulas"
            type="file"
            aria-label="File of formulas"
            hidden
            onChange={load}
          />
          {loaded && (
            <div class="clashes" role="alertdialog" aria-label="Replace your formulas?">
              <p>The file gives other formulas for these names of yours:</p>
              {loaded.filter(clashes).map((definition) => (
                <p key={definition.name}>
                  <b>{definition.name}</b>: <code>{definition.formula}</code> for your{" "}
                  <code>{namesakeOf(definition)?.formula}</code>
                </p>
              ))}
              <div class="actions">
                <button type="button" class="button" onClick={() => add(loaded)}>
                  Replace mine
                </button>
                <button
                  type="button"
                  class="button"
                  onClick={() => add(loaded.filter((definition) => !clashes(definition)))}
                >
                  Keep mine, and load the rest
                </button>
                <button type="button" class="button" onClick={() => setLoaded(undefined)}>
                  Cancel
                </button>
              </div>
            </div>
          )}
          {problem && (
            <p role="alert" class="fault">
              {problem}
            </p>
          )}
          {list?.formulas.length === 0 && (
            <p class="fact-name">None yet. They become a part of every link.</p>
          )}
          {list?.formulas.map(([definition, fault]) => (
            <div class="formula-row" key={definition.name}>
              <b>{definition.name}</b>
              <code title={fault ?? definition.formula} class={fault ? "fault" : undefined}>
                {fault ?? definition.formula}
              </code>
              <button
                type="button"
                class="tool"
                aria-label={`Edit ${definition.name}`}
                onClick={() => setEdited(definition)}
              >
                Edit
              </button>
              <button
                type="button"
                class="tool"
                aria-label={`Remove ${definition.name}`}
                onClick={() => remove(definition.name)}
              >
                <Icon name="close" />
              </button>
            </div>
          ))}
        </section>
      </div>
    </Dialog>
  );
}

function RecipeRow({ recipe: { title, definitions, asks } }: { recipe: Recipe }) {
  const add = async (event: Event) => {
    event.preventDefault();
    const answer = new FormData(event.currentTarget as HTMLFormElement).get("answer");
    const constants = asks ? [{ name: asks, formula: String(answer) }] : [];
    closeDialog();
    await act({ type: "addFormulas", definitions: [...constants, ...definitions] });
  };
  const formulas = definitions.map(({ formula }) => formula);
  return (
    <form class="formula-row" onSubmit={add}>
      <b>{title}</b>
      <code title={formulas.join("\n")}>{formulas.join(", ")}</code>
      {asks && (
        <input
          type="number"
          name="answer"
          aria-label={`${title}: ${asks}`}
          placeholder={asks}
          min={0}
          step="any"
          required
        />
      )}
      <button type="submit" class="tool link" aria-label={`Add ${title}`}>
        Add
      </button>
    </form>
  );
}
