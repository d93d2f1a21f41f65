import { useState } from "preact/hooks";
import type { Listed, Measure, MetricSummary, Side, Statistic } from "../../../pkg/callscope";
import { isSameColumn } from "../../page/columns";
import { configure } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { act } from "../../page/store";
import { counted } from "../../page/wording";
import { Icon } from "../../ui/Icon";
import { SIDE_NAMES } from "./Heading";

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
  ["n", "Number of ranks or threads"],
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
    fits: (m) => m.isComparable && m.isAdditive,
  },
  { measure: "ratio", title: "Ratio to the baseline", fits: (m) => m.isComparable },
  ...STATISTICS.map(
    ([of, title]): Choice => ({ measure: { of }, title, fits: (m) => m.hasStatistics }),
  ),
];

const LINE_HEIGHT = 24;
/**
 * The list may have a thousand lines or more, so only this many are drawn. No screen shows more at
 * once.
 */
const LINES_DRAWN = 60;

export function ColumnChooser({ opened: { overview }, screen }: ViewProps) {
  const [filter, setFilter] = useState("");
  const [showsEmpty, setShowsEmpty] = useState(false);
  const [chosen, setChosen] = useState("Sum");
  const [closed, setClosed] = useState<string[]>([]);
  const [first, setFirst] = useState(0);
  const choices = CHOICES.filter(({ fits }) => overview.metrics.some(fits));
  const { measure = "sum", fits = () => true } =
    choices.find(({ title }) => title === chosen) ?? {};
  const metricOf = ({ metric }: Listed) =>
    [overview.metrics[metric ?? -1]].find((own) => own && fits(own));
  const isShown = (metric: string, side: Side) =>
    screen.columns.some(
      ({ key }) => key.metric === metric && isSameColumn(key, { metric, side, measure }),
    );
  const isWanted = (line: Listed) => {
    const metric = metricOf(line);
    return (
      !!metric &&
      (metric.hasValues || showsEmpty || SIDES.some((side) => isShown(metric.name, side)))
    );
  };
  const lines = outline(overview.hierarchy, isWanted, filter.trim().toLowerCase(), closed);
  const start = Math.min(first, Math.max(lines.length - LINES_DRAWN, 0));
  const emptyCount = overview.metrics.filter((metric) => fits(metric) && !metric.hasValues).length;
  const toggle = (name: string) =>
    setClosed(closed.includes(name) ? closed.filter((other) => other !== name) : [...closed, name]);

  const readMetric = (name: string) =>
    configure({ moreMetrics: [...(overview.setup.moreMetrics ?? []), name] });

  const draw = ({ line, isGroup }: OutlineLine) => {
    const [{ name, depth, description }, metric] = [line, metricOf(line)];
    const isOpen = !closed.includes(name) || filter !== "";
    return (
      <div
        key={name}
        class={isGroup ? "chooser-line group" : "chooser-line"}
        title={`${name}\n${description}`.trim()}
      >
        <span style={{ paddingLeft: `${16 * depth}px` }}>
          {isGroup ? (
            <button
              type="button"
              class={isOpen ? "twisty open" : "twisty"}
              aria-label={name}
              aria-expanded={isOpen}
              onClick={() => toggle(name)}
            >
              <Icon name="chevron" />
            </button>
          ) : (
            <span class="twisty" />
          )}
          <span class="label">{name}</span>
          {metric?.isStack && <span class="badge">stacked bar</span>}
          {metric?.origin === "file" && !metric.isStack && <span class="badge">formula</span>}
          <span class="description">{description}</span>
        </span>
        <span>{metric?.total}</span>
        {metric &&
          SIDES.map((side) => (
            <input
              key={side}
              type="checkbox"
              aria-label={`${name} ${side}`}
              checked={isShown(name, side)}
              onChange={({ currentTarget }) =>
                act({
                  type: "showColumns",
                  columns: [{ metric: name, side, measure }],
                  shown: currentTarget.checked,
                })
              }
            />
          ))}
      </div>
    );
  };

  return (
    <div class="chooser">
      <div class="chooser-tools">
        <input
          type="search"
          aria-label="Find a metric"
          placeholder="Find a metric by its name or description"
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
      </div>
      <div
        class="chooser-list"
        onScroll={({ currentTarget }) =>
          setFirst(Math.max(Math.floor(currentTarget.scrollTop / LINE_HEIGHT) - 5, 0))
        }
      >
        <div class="chooser-line titles">
          {["Metric", "Total", ...SIDES.map((side) => SIDE_NAMES[side])].map((title) => (
            <span key={title}>{title}</span>
          ))}
        </div>
        <div
          style={{
            height: `${lines.length * LINE_HEIGHT}px`,
            paddingTop: `${start * LINE_HEIGHT}px`,
          }}
        >
          {lines.slice(start, start + LINES_DRAWN).map(draw)}
        </div>
        {lines.length === 0 && <p class="fact-name">No metric fits.</p>}
      </div>
      {overview.deferredMetrics.length > 0 && (
        <p class="fact-name">
          Not read yet:
          {overview.deferredMetrics.map((name) => (
            <button key={name} type="button" class="tool link" onClick={() => readMetric(name)}>
              {name}
            </button>
          ))}
        </p>
      )}
      {emptyCount > 0 && (
        <label class="choice">
          <input type="checkbox" checked={showsEmpty} onChange={() => setShowsEmpty(!showsEmpty)} />
          Also list {counted(emptyCount, "metric")} without values
        </label>
      )}
      {overview.lacksTaxonomy && (
        <p class="fact-name">Without metrics/default.yaml, these are only the measured metrics.</p>
      )}
    </div>
  );
}

interface OutlineLine {
  line: Listed;
  isGroup: boolean;
}

/** The wanted lines that mention `text`, or whose group does, and the groups above them. */
function outline(
  hierarchy: Listed[],
  isWanted: (line: Listed) => boolean,
  text: string,
  closed: string[],
): OutlineLine[] {
  const lines: OutlineLine[] = [];
  const path: (OutlineLine & { isListed: boolean; mentions: boolean })[] = [];
  for (const line of hierarchy) {
    path.length = line.depth;
    const mentions =
      path.at(-1)?.mentions || `${line.name} ${line.description}`.toLowerCase().includes(text);
    path.push({ line, isGroup: false, isListed: false, mentions });
    if (!mentions || !isWanted(line)) continue;
    for (const step of path) {
      if (!step.isListed) lines.push(step);
      step.isListed = true;
      step.isGroup ||= step.line !== line;
      if (!text && closed.includes(step.line.name)) break;
    }
  }
  return lines;
}
