/** What is above the table: the tabs, the search, the chosen pane and the panes beside it. */

import { act, type ViewProps } from "../page/store";
import { TAB_PANES, TABS } from "../panes/registry";
import { Tabs } from "../ui/Tabs";
import { PaneView, SidePanes, SidePaneToggles } from "./panes";
import { Search } from "./Search";

export function UpperTools({ opened, screen }: ViewProps) {
  const Tools = TAB_PANES[screen.pane].parts.value?.Tools;
  const metrics = opened.overview.metrics.filter(
    ({ name, hasValues }) => hasValues || name === screen.metric,
  );
  return (
    <div class={screen.unmatched || screen.flame.colourBy ? "toolbar crowded" : "toolbar"}>
      <Tabs label="Pictures" controls="upper-pane" tabs={TABS} current={screen.pane} />
      {metrics.length > 0 && (
        <select
          class="metric"
          aria-label="Metric"
          title="The metric that sorts the table and weighs the graphs. A ratio leaves the weights to its first metric."
          value={screen.metric}
          onChange={({ currentTarget }) => act({ type: "metric", name: currentTarget.value })}
        >
          {metrics.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      {Tools && <Tools opened={opened} screen={screen} />}
      <span class="spring" />
      <Search screen={screen} />
      <SidePaneToggles beside={["upper"]} opened={opened} screen={screen} />
    </div>
  );
}

export function UpperPane({ opened, screen, percent }: ViewProps & { percent: number }) {
  return (
    <div
      id="upper-pane"
      class="flame-pane"
      role="tabpanel"
      aria-labelledby={`tab-${screen.pane}`}
      style={{ height: `${percent}%` }}
    >
      <PaneView pane={TAB_PANES[screen.pane]} opened={opened} screen={screen} />
      <SidePanes beside={["upper"]} opened={opened} screen={screen} />
    </div>
  );
}
