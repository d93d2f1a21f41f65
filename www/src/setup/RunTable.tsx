/** The runs with their ranks and labels. Each opens to show its files. */

import { useState } from "preact/hooks";
import type { InputSummary, Overview, RankOrigin, RunSummary } from "../../pkg/callscope";
import { changeSetup } from "../page/opening";
import { counted } from "../page/wording";
import { Icon } from "../ui/Icon";

const ORIGINS: Record<RankOrigin, string> = {
  stated: "stated in the data",
  names: "from the names",
  processes: "from the process ids",
  label: "from the label",
  files: "a guess: one a file",
  unknown: "not stated",
};
const FILES_AT_ONCE = 100;
/** No run has this id, since an id starts with a file's name. */
const NEW_RUN = "/";

interface RunProps {
  overview: Overview;
  run: RunSummary;
  labels: string[];
}

export function RunTable({ overview }: { overview: Overview }) {
  const labels = [...new Set(overview.runs.flatMap((run) => run.labels.map(([name]) => name)))];
  return (
    <div class="run-table">
      <table aria-label="Runs">
        <thead>
          <tr>
            <th scope="col">Run</th>
            <th scope="col">Ranks</th>
            {labels.map((name) => (
              <th scope="col" key={name}>{`{${name}}`}</th>
            ))}
            <td />
          </tr>
        </thead>
        {overview.runs.map((run) => (
          <RunRows key={run.id} overview={overview} run={run} labels={labels} />
        ))}
      </table>
    </div>
  );
}

function RunRows({ overview, run, labels }: RunProps) {
  const { id, name, inputs, ranks, inferredRanks, origin, missing, isRemoved } = run;
  const { runs, setup } = overview;
  const [shownCount = runs.length === 1 ? FILES_AT_ONCE : 0, setShownCount] = useState<number>();
  const isCorrected = ranks !== inferredRanks;
  const moveButton = (by: -1 | 1, direction: "up" | "down") => (
    <button
      type="button"
      class="tool"
      aria-label={`Move ${name} ${direction}`}
      title={setup.scaling && "A scaling study is ordered by its ranks"}
      disabled={
        !runs[runs.indexOf(run) + by] ||
        (setup.scaling !== undefined && runs.some((own) => own.ranks !== ranks))
      }
      onClick={() => changeSetup({ type: "moveRun", run: id, by })}
    >
      <Icon name={direction} />
    </button>
  );
  return (
    <tbody>
      <tr>
        <td>
          <button
            type="button"
            class={shownCount > 0 ? "twisty open" : "twisty"}
            aria-label={`Files of ${name}`}
            title={counted(inputs.length, "input")}
            aria-expanded={shownCount > 0}
            onClick={() => setShownCount(shownCount > 0 ? 0 : FILES_AT_ONCE)}
          >
            <Icon name="chevron" />
          </button>
          <NameField
            name={name}
            isRemoved={isRemoved}
            rename={(name) => changeSetup({ type: "renameRun", run: id, name })}
          />
        </td>
        <td>
          <input
            type="number"
            key={ranks}
            min={1}
            max={2 ** 31}
            aria-label={`Ranks of ${name}`}
            defaultValue={ranks}
            onChange={({ currentTarget: field }) =>
              field.reportValidity() &&
              changeSetup({ type: "ranks", run: id, ranks: field.valueAsNumber || undefined })
            }
          />{" "}
          <span class={origin === "files" && !isCorrected ? "caution" : "fact-name"}>
            {isCorrected ? `corrected from ${inferredRanks}` : ORIGINS[origin]}
          </span>
          {missing && <span class="caution"> · lacks {missing}</span>}
        </td>
        {labels.map((label) => (
          <td key={label}>{run.labels.find(([own]) => own === label)?.[1]}</td>
        ))}
        <td class="run-actions">
          {moveButton(-1, "up")}
          {moveButton(1, "down")}
          <RemoveButton overview={overview} inputs={inputs} />
        </td>
      </tr>
      {inputs.slice(0, shownCount).map((input) => (
        <FileRow key={input.id} overview={overview} run={run} labels={labels} input={input} />
      ))}
      {shownCount > 0 && inputs.length > shownCount && (
        <tr class="file-row">
          <td colSpan={labels.length + 3}>
            <button type="button" class="link" onClick={() => setShownCount(shownCount * 4)}>
              Show more of the {counted(inputs.length, "file")}
            </button>
          </td>
        </tr>
      )}
    </tbody>
  );
}

function FileRow({ overview, run, labels, input }: RunProps & { input: InputSummary }) {
  const { id, name, ranks, threadCount, isRemoved } = input;
  const isAlone = run.inputs.length === 1;
  const facts = [
    ranks && `${/[-,]/.test(ranks) ? "ranks" : "rank"} ${ranks}`,
    threadCount > 1 && counted(threadCount, "thread"),
  ];
  const moveTo = (target: string) =>
    changeSetup({ type: "regroup", inputs: [id], into: target === NEW_RUN ? undefined : target });
  return (
    <tr class="file-row">
      <td>
        {isAlone ? (
          <span class="fact-name">{input.file}</span>
        ) : (
          <NameField
            name={name}
            isRemoved={isRemoved}
            rename={(name) => changeSetup({ type: "renameInput", input: id, name })}
          />
        )}
      </td>
      <td class="fact-name" colSpan={labels.length + 1}>
        {facts.filter(Boolean).join(" · ")}
      </td>
      <td class="run-actions">
        <select
          aria-label={`Run of ${name}`}
          value={run.id}
          onChange={({ currentTarget }) => moveTo(currentTarget.value)}
        >
          {overview.runs.map((own) => (
            <option key={own.id} value={own.id}>
              {own === run ? "Move to…" : own.name}
            </option>
          ))}
          {!isAlone && <option value={NEW_RUN}>A new run</option>}
        </select>
        {!isAlone && <RemoveButton overview={overview} inputs={[input]} />}
      </td>
    </tr>
  );
}

interface NameProps {
  name: string;
  isRemoved: boolean;
  rename(name: string): unknown;
}

function NameField({ name, isRemoved, rename }: NameProps) {
  return (
    <input
      type="text"
      key={name}
      aria-label={`Name of ${name}`}
      defaultValue={name}
      placeholder={name}
      disabled={isRemoved}
      onChange={({ currentTarget }) => rename(currentTarget.value)}
    />
  );
}

function RemoveButton({ overview, inputs }: { overview: Overview; inputs: InputSummary[] }) {
  const isUsed = ({ isRemoved }: InputSummary) => !isRemoved;
  const usedCount = overview.runs.reduce((sum, run) => sum + run.inputs.filter(isUsed).length, 0);
  const isRemoved = inputs.some(isUsed);
  return (
    <button
      type="button"
      class="tool remove"
      disabled={inputs.filter(isUsed).length === usedCount}
      onClick={() => changeSetup({ type: "remove", inputs: inputs.map(({ id }) => id), isRemoved })}
    >
      {isRemoved ? "Remove" : "Put back"}
    </button>
  );
}
