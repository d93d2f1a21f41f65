/** What is above the table: the flame graph, the trace, the call graph or the information, the findings and the search. */

import type { Pane } from "../../pkg/callscope";
import { COMMANDS, type Command } from "../page/commands";
import { act } from "../page/store";
import { areFindingsShown } from "../panes/findings/showing";
import { FlameGraph } from "../panes/flame/FlameGraph";
import { FlameTools } from "../panes/flame/FlameTools";
import { CommandButton } from "../ui/controls";
import { later } from "../ui/lazy";
import { Tabs } from "../ui/Tabs";
import { Search } from "./Search";
import type { PaneProps } from "./Workspace";

const TABS: [Pane, Command][] = [
  ["flame", COMMANDS.flameGraph],
  ["trace", COMMANDS.trace],
  ["graph", COMMANDS.callGraph],
  ["information", COMMANDS.information],
];
const PANES = {
  flame: FlameGraph,
  trace: later("TracePane"),
  graph: later("CallGraphPane"),
  information: later("InformationPane"),
};
const [GraphTools, TraceTools] = [later("GraphTools"), later("TraceTools")];
const [MatchPane, FindingList] = [later("MatchPane"), later("FindingList", false)];

export function UpperTools({ opened, screen }: PaneProps) {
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
      {screen.pane === "flame" && <FlameTools opened={opened} screen={screen} />}
      {screen.pane === "graph" && <GraphTools screen={screen} />}
      {screen.pane === "trace" && <TraceTools />}
      <span class="spring" />
      <Search screen={screen} />
      <CommandButton command={COMMANDS.findings} icon="bulb" pressed={areFindingsShown(screen)}>
        Findings
      </CommandButton>
    </div>
  );
}

export function UpperPane({ opened, screen, percent }: PaneProps & { percent: number }) {
  const Content = PANES[screen.pane];
  return (
    <div
      id="upper-pane"
      class="flame-pane"
      role="tabpanel"
      aria-labelledby={`tab-${screen.pane}`}
      style={{ height: `${percent}%` }}
    >
      <Content opened={opened} screen={screen} />
      {screen.isPattern && <MatchPane opened={opened} screen={screen} />}
      {areFindingsShown(screen) && (
        <aside class="side-list findings" aria-label="Findings">
          <FindingList opened={opened} screen={screen} />
        </aside>
      )}
    </div>
  );
}
