/** The toolbar that sets how several inputs are put together. */

import type { Mode, Scaling } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { changeSetup, configure } from "../page/opening";
import type { ViewProps } from "../page/store";
import { counted } from "../page/wording";
import { CommandButton } from "../ui/controls";
import "./setup.css";

export const MODES: [Mode, string, string][] = [
  ["pool", "Pool", "Add all inputs up, as one run"],
  ["compare", "Compare", "Give each run its own columns"],
];

export function RunBar({ opened: { overview }, screen }: ViewProps) {
  const { setup, singledOut, noun } = overview;
  const runs = overview.runs.filter(({ isRemoved }) => !isRemoved);
  const inputCount = runs.flatMap(({ inputs }) => inputs.filter((own) => !own.isRemoved)).length;
  if (setup.inputs.length < 2 && !singledOut) return null;

  return (
    <div class="toolbar run-bar">
      {setup.inputs.length > 1 && (
        <>
          <CommandButton command={COMMANDS.inputs}>{`Inputs (${inputCount})`}</CommandButton>
          <span class="segments">
            {MODES.map(([mode, label, title]) => (
              <button
                type="button"
                class="tool"
                key={mode}
                title={title}
                aria-pressed={setup.mode === mode}
                onClick={() => setup.mode === mode || changeSetup({ type: "mode", mode })}
              >
                {label}
              </button>
            ))}
          </span>
          {runs.length === 1 && !singledOut && (
            <span class="fact-name">One run of {counted(runs[0]?.ranks ?? 0, "rank")}</span>
          )}
        </>
      )}
      {runs.length > 1 && (
        <>
          <label>
            Baseline{" "}
            <select
              value={overview.baseline}
              onChange={({ currentTarget }) => configure({ baseline: currentTarget.value })}
            >
              {runs.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </label>
          <label>
            Scaling{" "}
            <select
              value={setup.scaling ?? ""}
              onChange={({ currentTarget: { value } }) =>
                changeSetup({ type: "scaling", scaling: (value || undefined) as Scaling })
              }
            >
              <option value="">none</option>
              <option value="strong">strong</option>
              <option value="weak">weak</option>
            </select>
          </label>
        </>
      )}
      {overview.filteredOut.length > 0 && (
        <span class="fact-name" title={overview.filteredOut.join(", ")}>
          {counted(overview.filteredOut.length, "run")} left out by {setup.where?.join(", ")}
        </span>
      )}
      {singledOut && (
        <>
          <span>
            <b>{singledOut}</b> against the mean of the others
          </span>
          <button type="button" class="tool link" onClick={() => configure({ singledOut: null })}>
            Back to all {noun}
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
