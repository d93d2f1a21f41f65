/** What is above the table: the tabs, the search, the chosen pane and the panes beside it. */

import type { ComponentChildren } from "preact";
import { isNarrow } from "../page/narrow";
import { act, type ViewProps } from "../page/store";
import { TAB_PANES, TABS } from "../panes/registry";
import { Tabs } from "../ui/Tabs";
import { PaneView, SidePaneToggles } from "./panes";
import { Search } from "./Search";

export function PaneTabs({ screen }: Pick<ViewProps, "screen">) {
  return <Tabs label="Pictures" controls="upper-pane" tabs={TABS} current={screen.pane} />;
}

export function PaneTools({ opened, screen }: ViewProps) {
  const Tools = TAB_PANES[screen.pane].parts.value?.Tools;
  return Tools ? <Tools opened={opened} screen={screen} /> : null;
}

export function MetricChooser({ opened, screen }: ViewProps) {
  const metrics = opened.overview.metrics.filter(
    ({ name, hasValues }) => hasValues || name === screen.metric,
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
          {isNarrow.value ? label : name}
        </option>
      ))}
    </select>
  );
}

export function UpperTools({ opened, screen }: ViewProps) {
  return (
    <div class={screen.unmatched || screen.flame.colourBy ? "toolbar crowded" : "toolbar"}>
      <PaneTabs screen={screen} />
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
