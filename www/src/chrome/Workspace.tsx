import { useState } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import { CodePane } from "../code/CodePane";
import { FlameGraph } from "../flame/FlameGraph";
import { FlameTools } from "../flame/FlameTools";
import { linkNotices, type Opened } from "../page/store";
import { RunBar } from "../runs/RunBar";
import { SourcesPane } from "../runs/SourcesPane";
import { StackLegend } from "../table/Stack";
import { Crumbs, TableTools } from "../table/TableTools";
import { TreeTable } from "../table/TreeTable";
import { DetailsView } from "./details";
import { Notices } from "./messages";
import { RowMenu } from "./RowMenu";
import { Splitter } from "./Splitter";

export interface PaneProps {
  opened: Opened;
  screen: Screen;
}

export function Workspace({ opened, screen }: PaneProps) {
  const [flamePercent, setFlamePercent] = useState(38);
  const [codePercent, setCodePercent] = useState(40);

  return (
    <main class="workspace">
      <Notices
        notices={[...linkNotices.value, ...opened.overview.notices, ...screen.sourceNotices]}
      />
      <RunBar opened={opened} screen={screen} />
      <div class="views-and-code">
        <div class="views">
          <FlameTools opened={opened} screen={screen} />
          <section
            class="flame-pane"
            aria-label="Flame graph"
            style={{ height: `${flamePercent}%` }}
          >
            <FlameGraph opened={opened} screen={screen} />
          </section>
          <Splitter
            label="Height of the flame graph"
            percent={flamePercent}
            onResize={setFlamePercent}
          />
          <TableTools opened={opened} screen={screen} />
          <div class="table-and-sources">
            <div
              id="view"
              class="table-pane"
              role="tabpanel"
              aria-labelledby={`tab-${screen.view}`}
            >
              <Crumbs screen={screen} />
              <TreeTable opened={opened} screen={screen} />
              <StackLegend screen={screen} />
            </div>
            {screen.sourcesPane && <SourcesPane opened={opened} screen={screen} />}
          </div>
        </div>
        {screen.code.shown && (
          <>
            <Splitter
              label="Width of the source code"
              percent={codePercent}
              isVertical
              onResize={setCodePercent}
            />
            <div class="code-side" style={{ width: `${codePercent}%` }}>
              <CodePane opened={opened} screen={screen} />
            </div>
          </>
        )}
      </div>
      <RowMenu />
      <section class="selection" aria-label="Selected row">
        <DetailsView details={screen.selection} exact />
      </section>
    </main>
  );
}
