/** Chooses the ranks and threads that count, and how they are grouped. */

import type { Grouping, Overview, Tick } from "../../../pkg/callscope";
import { changeSetup, configure } from "../../page/opening";

export const GROUPINGS: Grouping[] = ["thread", "rank", "node"];

export function SourceChooser({ overview }: { overview: Overview }) {
  const { setup, ticks, listedSources, listedCount, labelKeys } = overview;
  const unlisted = listedCount - listedSources.length;
  return (
    <>
      <div class="source-choice">
        <input
          type="text"
          key={setup.sources}
          aria-label="Choose ranks and threads"
          placeholder={labelKeys[0] ? `${labelKeys[0]}=value` : "0-7, thread 0, stream"}
          title="Ranks, ranges or text. Commas mean or, blanks mean and."
          defaultValue={setup.sources}
          onChange={({ currentTarget }) =>
            configure({ sources: currentTarget.value, excluded: [] })
          }
        />
        <select
          aria-label="Group threads"
          value={setup.groupLabel ? `=${setup.groupLabel}` : (setup.grouping ?? "thread")}
          onChange={({ currentTarget: { value } }) =>
            configure(
              value.startsWith("=")
                ? { groupLabel: value.slice(1) }
                : { grouping: value as Grouping, groupLabel: "" },
            )
          }
        >
          {GROUPINGS.map((grouping) => (
            <option key={grouping} value={grouping}>
              By {grouping === "thread" && labelKeys[0] ? "all labels" : grouping}
            </option>
          ))}
          {labelKeys.map((key) => (
            <option key={key} value={`=${key}`}>
              By {key}
            </option>
          ))}
        </select>
      </div>
      <Ticks ticks={ticks} />
      {unlisted > 0 && (
        <p class="fact-name">
          And {unlisted.toLocaleString("en")} more. Type above to narrow them.
        </p>
      )}
    </>
  );
}

function Ticks({ ticks }: { ticks: Tick[] }) {
  return (
    <ul class="ticks">
      {ticks.map(({ id, label, isChosen, threads }) => (
        <li key={id}>
          <label class="choice">
            <input
              type="checkbox"
              checked={isChosen}
              indeterminate={isChosen && threads.some((thread) => !thread.isChosen)}
              onChange={({ currentTarget }) =>
                changeSetup({ type: "choose", id, isChosen: currentTarget.checked })
              }
            />
            {label}
          </label>
          {threads.length > 0 && <Ticks ticks={threads} />}
        </li>
      ))}
    </ul>
  );
}
