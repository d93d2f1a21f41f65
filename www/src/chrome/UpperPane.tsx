/** What is above the table: the tabs, the search, the chosen pane and the panes beside it. */

import type { ComponentChildren } from "preact";
import { isNarrow } from "../page/narrow";
import { act, type ViewProps } from "../page/store";
import { TAB_PANES, TABS } from "../panes/registry";
import { Tabs } from "../ui/Tabs";
import { PaneView, SidePaneToggles } from "./panes";
import { Search } from "./Search";

/** Of more runs than this, the chooser lists only the metrics of those that have columns. */
const MOST_LISTED_RUNS = 8;

/** A comparison and a legend of colours each add to the tools. */
const isCrowded = ({ unmatched, flame }: ViewProps["screen"]) => !!(unmatched || flame.colourBy);

export function PaneTabs({ opened, screen }: ViewProps) {
  const tabs = TABS.filter(
    ([pane]) => pane === screen.pane || (TAB_PANES[pane].isOffered?.(opened.overview) ?? true),
  );
  return <Tabs label="Pictures" controls="upper-pane" tabs={tabs} current={screen.pane} />;
}

export function PaneTools({ opened, screen }: ViewProps) {
  const Tools = TAB_PANES[screen.pane].parts.value?.Tools;
  return Tools ? <Tools opened={opened} screen={screen} /> : null;
}

export function MetricChooser({ opened, screen }: ViewProps) {
  const { metrics: all, runCount } = opened.overview;
  const shown = new Set([screen.metric, ...screen.columns.map(({ key }) => key.metric)]);
  const runs = new Set(all.filter(({ name }) => shown.has(name)).map(({ run }) => run));
  const metrics = all.filter(
    ({ name, hasValues, run }) =>
      name === screen.metric || (hasValues && (runCount <= MOST_LISTED_RUNS || runs.has(run))),
  );
  return metrics.length === 0 ? null : (
    <select
      class="metric"
      aria-label="Metric"
      title="The metric that sorts the table and weighs the graphs. A ratio leaves the weights to its first metric."
      value={screen.metric}
      onChange={({ currentTarget }) => act({ type: "metric", name: currentTarget.value })}
    >
      {metrics.map(({ name, label }) => (
        <option key={name} value={name}>
          {isNarrow.value || isCrowded(screen) ? label : name}
        </option>
      ))}
    </select>
  );
}

export function UpperTools({ opened, screen }: ViewProps) {
  return (
    <div class={isCrowded(screen) ? "toolbar crowded" : "toolbar"}>
      <PaneTabs opened={opened} screen={screen} />
      <MetricChooser opened={opened} screen={screen} />
      <PaneTools opened={opened} screen={screen} />
      <span class="spring" />
      <Search screen={screen} />
      <SidePaneToggles beside={["upper"]} opened={opened} screen={screen} />
    </div>
  );
}

interface UpperPaneProps extends ViewProps {
  percent?: number;
  /** The panes beside it. */
  children?: ComponentChildren;
}

export function UpperPane({ opened, screen, percent, children }: UpperPaneProps) {
  return (
    <div
      id="upper-pane"
      class="flame-pane"
      role="tabpanel"
      aria-labelledby={`tab-${screen.pane}`}
      style={{ height: percent === undefined ? undefined : `${percent}%` }}
    >
      <PaneView pane={TAB_PANES[screen.pane]} opened={opened} screen={screen} />
      {children}
    </div>
  );
}
