/** The toolbar that sets how several inputs are put together. */

import type { Mode, Scaling } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { changeSetup, changeStudy, configure } from "../page/opening";
import { act, opened, type ViewProps } from "../page/store";
import { counted } from "../page/wording";
import { CommandButton } from "../ui/controls";
import "./setup.css";

export const MODES: [Mode, string, string][] = [
  ["pool", "Pool", "Add all inputs up, as one run"],
  ["compare", "Compare", "Give each run its own columns"],
];

const STUDIES = [
  [
    "repeats",
    "Repeats",
    "Take the runs in each folder for repeats, and tell differences from noise",
  ],
  ["history", "History", "Take the runs for steps in time, and find where costs changed"],
] as const;

async function chooseStudy(kind: "repeats" | "history"): Promise<void> {
  await changeStudy({ [kind]: "flip" });
  if (opened.value?.overview.setup.study?.history) await act({ type: "pane", pane: "study" });
}

export function RunBar({ opened: { overview }, screen }: ViewProps) {
  const { setup, singledOut, noun } = overview;
  const chosen = STUDIES.some(([kind]) => setup.study?.[kind]) ? undefined : setup.mode;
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
                aria-pressed={chosen === mode}
                onClick={() => chosen === mode || changeSetup({ type: "mode", mode })}
              >
                {label}
              </button>
            ))}
            {STUDIES.map(([kind, label, title]) => (
              <button
                type="button"
                class="tool"
                key={kind}
                title={title}
                aria-pressed={!!setup.study?.[kind]}
                onClick={() => chooseStudy(kind)}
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
      {overview.compared.length > 1 && !singledOut && (
        <>
          <label>
            Baseline{" "}
            <select
              value={overview.baseline}
              onChange={({ currentTarget }) => configure({ baseline: currentTarget.value })}
            >
              {overview.compared.map(([id, name]) => (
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
