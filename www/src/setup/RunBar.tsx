/** The toolbar that sets how several inputs are put together. */

import type { InputSetup, Mode, Scaling, Screen } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { configure } from "../page/opening";
import type { ViewProps } from "../page/store";
import { CommandButton } from "../ui/controls";
import "./setup.css";

export const MODES: [Mode, string, string][] = [
  ["pool", "Pool", "Add the inputs up, as the sources of one run"],
  ["compare", "Compare", "Give each input its own columns"],
];

/** Starts or ends a scaling study. A study orders the inputs from the fewest ranks to the most. */
export function setScalingStudy({ metric }: Screen, scaling: Scaling | undefined): void {
  configure(({ setup, measuredRanks }) => {
    const ranksOf = (input: InputSetup) =>
      input.ranks ?? measuredRanks[setup.inputs.indexOf(input)] ?? 0;
    const inputs = scaling
      ? setup.inputs.toSorted((a, b) => ranksOf(a) - ranksOf(b))
      : setup.inputs;
    return { scaling, inputs, baseline: undefined, scaled: setup.scaling ? setup.scaled : metric };
  });
}

export function RunBar({ opened: { overview }, screen }: ViewProps) {
  const { setup } = overview;
  const inputs = setup.inputs.filter(({ removed }) => !removed);
  if (setup.inputs.length < 2 && !setup.singledOut) return null;

  return (
    <div class="toolbar run-bar">
      {setup.inputs.length > 1 && (
        <>
          <CommandButton command={COMMANDS.inputs}>{`Inputs (${inputs.length})`}</CommandButton>
          <span class="segments">
            {MODES.map(([mode, label, title]) => (
              <button
                type="button"
                class="tool"
                key={mode}
                title={title}
                aria-pressed={setup.mode === mode}
                onClick={() => configure({ mode, singledOut: undefined })}
              >
                {label}
              </button>
            ))}
          </span>
        </>
      )}
      {setup.mode === "compare" && inputs.length > 1 && (
        <>
          <label>
            Baseline{" "}
            <select
              value={setup.baseline ?? inputs[0]?.id}
              onChange={({ currentTarget }) => configure({ baseline: currentTarget.value })}
            >
              {inputs.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name ?? id}
                </option>
              ))}
            </select>
          </label>
          <label>
            Scaling{" "}
            <select
              value={setup.scaling ?? ""}
              onChange={({ currentTarget }) =>
                setScalingStudy(screen, (currentTarget.value || undefined) as Scaling | undefined)
              }
            >
              <option value="">none</option>
              <option value="strong">strong</option>
              <option value="weak">weak</option>
            </select>
          </label>
        </>
      )}
      {setup.singledOut && (
        <>
          <span>
            <b>{setup.singledOut}</b> against the mean of the others
          </span>
          <button
            type="button"
            class="tool link"
            onClick={() => configure({ singledOut: undefined })}
          >
            Back to all sources
          </button>
        </>
      )}
      <span class="spring" />
      <span
        class="fact-name"
        title="Cost in contexts that only the baseline has, and that only the other run has"
      >
        {screen.unmatched}
      </span>
    </div>
  );
}
