import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Definition, Preview } from "../../pkg/callscope";
import type { Core } from "../page/core";
import { useAnswer } from "../page/hooks";
import { act, screen } from "../page/store";
import { closeDialog } from "../ui/Dialog";
import { FaultView } from "../ui/FaultView";

const FORMATS = new Map([
  ["", "Automatic"],
  ["%.0f", "1234"],
  ["%.1f", "1234.6"],
  ["%.2f", "1234.57"],
  ["%.4f", "1234.5678"],
  ["%.2e", "1.23e+03"],
]);
const UNITS = ["%", "sec", "usec", "B", "B/s", "×"];
const BLANK: Definition = { name: "", formula: "", unit: "", format: "" };

interface EditorProps {
  core: Core;
  /** The formula to change, or none for a new formula. */
  edited: Definition | undefined;
  onCancel(): void;
}

export function FormulaEditor({ core, edited, onCancel }: EditorProps) {
  const field = useRef<HTMLInputElement>(null);
  const [definition, setDefinition] = useState(edited ?? BLANK);
  const { name, formula, unit, format = "" } = definition;
  // The caret is set only while the user types, which is when completions are offered.
  const [caret, setCaret] = useState<number>();
  const [choice, setChoice] = useState(0);
  const [refusal, setRefusal] = useState<string>();
  const change = (part: Partial<Definition>) => {
    setDefinition((earlier) => ({ ...earlier, ...part }));
    setRefusal(undefined);
  };

  // A statistic over the sources is pending at first, so each new screen asks for it again.
  const preview = useAnswer(
    () =>
      core
        .ask("preview", definition, edited?.name, formula.slice(0, caret))
        .then((answer) => ({ ...answer, formula, caret })),
    [definition, caret, screen.value],
  );
  useLayoutEffect(() => field.current?.focus(), []);
  // On closing, a blank formula lets the core stop reading sources for the abandoned one.
  useEffect(() => () => void core.ask("preview", BLANK, undefined, "").catch(() => {}), []);

  const {
    before = "",
    after = "",
    choices = [],
  } = (caret !== undefined && preview?.completions) || {};
  const isCurrent = preview?.formula === formula && preview.caret === caret;
  const rewrite = (head: string, tail: string) => {
    if (!field.current) return;
    field.current.value = head + tail;
    field.current.focus();
    field.current.setSelectionRange(head.length, head.length);
    change({ formula: head + tail });
    setCaret(head.endsWith("(") ? head.length : undefined);
    setChoice(0);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = isCurrent && choices[choice];
    if (step && caret === undefined) setCaret(field.current?.selectionStart ?? 0);
    else if (step) setChoice((choice + step + choices.length) % (choices.length || 1));
    else if (event.key === "Escape" && choices.length > 0) setCaret(undefined);
    else if (
      chosen &&
      !event.shiftKey &&
      ["Enter", "Tab"].includes(event.key) &&
      before + chosen[0] + after !== formula
    )
      rewrite(before + chosen[0], after);
    else return;
    event.preventDefault();
  };
  const submit = async (event: Event) => {
    event.preventDefault();
    setCaret(undefined);
    // Most users try a column before they name it, so its formula serves as its name.
    const named = { ...definition, name: name.trim() || formula.trim().replaceAll(/[{}]/g, "") };
    const { fault } = await core.ask("preview", named, edited?.name, "");
    if (fault) return setRefusal(fault.column === 0 ? fault.message : undefined);
    closeDialog();
    await act({ type: "define", definition: named, replaces: edited?.name });
  };

  return (
    <form class="formula-editor" aria-label="Formula editor" onSubmit={submit}>
      <label class="formula-field">
        Formula
        <input
          ref={field}
          type="text"
          role="combobox"
          aria-label="Formula"
          aria-autocomplete="list"
          aria-expanded={choices.length > 0}
          aria-controls="completions"
          aria-activedescendant={choices[choice] && `completion-${choice}`}
          aria-invalid={!!(formula && preview?.fault)}
          placeholder="Type a metric's name, or press ↓ for a list"
          autocomplete="off"
          spellcheck={false}
          required
          value={formula}
          onInput={({ currentTarget }) => {
            change({ formula: currentTarget.value });
            setCaret(currentTarget.selectionStart ?? undefined);
            setChoice(0);
          }}
          onKeyDown={onKeyDown}
          onBlur={() => setCaret(undefined)}
        />
      </label>
      <div class="formula-outcome" aria-live="polite">
        {refusal ? (
          <p class="fault">{refusal}</p>
        ) : preview?.formula.trim() ? (
          <Outcome preview={preview} onFix={rewrite} />
        ) : (
          <Hint />
        )}
        <div id="completions" role="listbox" aria-label="Completions" hidden={choices.length === 0}>
          {choices.map(([text, help], index) => (
            <div
              role="option"
              tabIndex={-1}
              key={text}
              id={`completion-${index}`}
              aria-selected={index === choice}
              ref={(option) =>
                void (index === choice && option?.scrollIntoView({ block: "nearest" }))
              }
              onPointerDown={(event) => {
                event.preventDefault();
                rewrite(before + text, after);
              }}
            >
              <code>{text}</code> <span>{help}</span>
            </div>
          ))}
        </div>
      </div>
      <label>
        Name
        <input
          type="text"
          value={name}
          onInput={({ currentTarget }) => change({ name: currentTarget.value })}
        />
      </label>
      <label>
        Unit
        <input
          type="text"
          list="units"
          value={unit}
          onInput={({ currentTarget }) => change({ unit: currentTarget.value })}
        />
      </label>
      <datalist id="units">
        {UNITS.map((unit) => (
          <option key={unit} value={unit} />
        ))}
      </datalist>
      <label>
        Format
        <select
          value={format}
          onChange={({ currentTarget }) => change({ format: currentTarget.value })}
        >
          {[...new Set([...FORMATS.keys(), format])].map((format) => (
            <option key={format} value={format}>
              {FORMATS.get(format) ?? format}
            </option>
          ))}
        </select>
      </label>
      <div class="actions">
        {edited && (
          <button type="button" class="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button type="submit" class="button primary">
          {edited ? "Change" : "Add column"}
        </button>
      </div>
    </form>
  );
}

function Hint() {
  return (
    <p class="fact-name">
      <code>a / b</code> is taken after summing. <code>max(a / b)</code>, with one argument, is over
      the ranks and threads. <code>total(a)</code> is the whole profile's. A name with blanks needs
      braces: <code>{"{CPUTIME (sec)}"}</code>.
    </p>
  );
}

function Outcome({
  preview: { fault, totals, formula },
  onFix,
}: {
  preview: Preview & { formula: string };
  onFix(head: string, tail: string): void;
}) {
  if (fault) return <FaultView text={formula} fault={fault} onFix={onFix} />;
  return (
    <p>
      <span class="fact-name">For the whole profile:</span>{" "}
      <output aria-label="Value for the whole profile">
        {totals.map(([run, { text }]) => `${run && `${run} `}${text || "undefined"}`).join(" · ")}
      </output>
    </p>
  );
}
