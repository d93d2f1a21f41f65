import { useState } from "preact/hooks";
import type { Measure, MetricSummary, Side, Statistic } from "../../pkg/callscope";
import type { PaneProps } from "../chrome/Workspace";
import { act } from "../page/store";
import { counted } from "../page/wording";
import { isSameColumn, SIDE_NAMES } from "./Heading";

const SIDES: Side[] = ["inclusive", "exclusive"];

const STATISTICS: [Statistic, string][] = [
  ["imbalance", "Imbalance: max / mean"],
  ["excess", "Imbalance: max − mean"],
  ["mean", "Mean"],
  ["min", "Minimum"],
  ["min_nonzero", "Minimum that is not zero"],
  ["max", "Maximum"],
  ["stddev", "Standard deviation"],
  ["cv", "Coefficient of variation"],
  ["rstddev", "Relative standard deviation"],
  ["n", "Number of sources"],
];

interface Choice {
  measure: Measure;
  title: string;
  fits(metric: MetricSummary): boolean;
}

const CHOICES: Choice[] = [
  { measure: "sum", title: "Sum", fits: () => true },
  { measure: "difference", title: "Difference from the baseline", fits: (m) => m.isComparable },
  {
    measure: "percent",
    title: "Change, in percent of the baseline's total",
    fits: (m) => m.isComparable,
  },
  { measure: "ratio", title: "Ratio to the baseline", fits: (m) => m.isComparable },
  ...STATISTICS.map(
    ([of, title]): Choice => ({ measure: { of }, title, fits: (m) => m.hasStatistics }),
  ),
];

export function ColumnChooser({ opened, screen }: PaneProps) {
  const [filter, setFilter] = useState("");
  const [showsEmpty, setShowsEmpty] = useState(false);
  const [chosen, setChosen] = useState("Sum");
  const choices = CHOICES.filter(({ fits }) => opened.overview.metrics.some(fits));
  const { measure = "sum", fits = () => true } =
    choices.find(({ title }) => title === chosen) ?? {};
  const metrics = opened.overview.metrics.filter(fits);
  const isShown = (metric: string, side: Side) =>
    screen.columns.some(({ key }) => isSameColumn(key, { metric, side, measure }));
  const listed = metrics.filter(
    ({ name, hasValues }) =>
      (hasValues || showsEmpty || SIDES.some((side) => isShown(name, side))) &&
      name.toLowerCase().includes(filter.toLowerCase()),
  );
  const emptyCount = metrics.filter(({ hasValues }) => !hasValues).length;
  return (
    <div class="chooser">
      <input
        type="search"
        aria-label="Find a metric"
        placeholder="Find a metric"
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      {choices.length > 1 && (
        <select
          aria-label="What the columns measure"
          value={chosen}
          onChange={({ currentTarget }) => setChosen(currentTarget.value)}
        >
          {choices.map(({ title }) => (
            <option key={title}>{title}</option>
          ))}
        </select>
      )}
      <div class="chooser-list">
        <table>
          <thead>
            <tr>
              <th>Metric</th>
              <th>Total</th>
              {SIDES.map((side) => (
                <th key={side}>{SIDE_NAMES[side]}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {listed.map(({ name, total }) => (
              <tr key={name}>
                <td>{name}</td>
                <td>{total}</td>
                {SIDES.map((side) => (
                  <td key={side}>
                    <Checkbox
                      label={`${name} ${side}`}
                      checked={isShown(name, side)}
                      onChange={(shown) =>
                        act({
                          type: "showColumns",
                          columns: [{ metric: name, side, measure }],
                          shown,
                        })
                      }
                    />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {emptyCount > 0 && (
        <label class="choice">
          <input type="checkbox" checked={showsEmpty} onChange={() => setShowsEmpty(!showsEmpty)} />
          Also list {counted(emptyCount, "metric")} without values
        </label>
      )}
    </div>
  );
}

function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}) {
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={checked}
      onChange={({ currentTarget }) => onChange(currentTarget.checked)}
    />
  );
}
