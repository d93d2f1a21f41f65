import { useState } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import { linkNotices, type Opened } from "../page/store";
import { TransformBar } from "../questions/TransformBar";
import { ExcerptBar } from "../runs/ExcerptBar";
import { RunBar } from "../runs/RunBar";
import { StackLegend } from "../table/Stack";
import { Crumbs, TableTools } from "../table/TableTools";
import { TreeTable } from "../table/TreeTable";
import { DetailsView } from "./details";
import { later } from "./later";
import { Notices } from "./messages";
import { RowMenu } from "./RowMenu";
import { Splitter } from "./Splitter";
import { UpperPane, UpperTools } from "./UpperPane";

const [CodePane, SourcesPane] = [later("CodePane"), later("SourcesPane")];
const TraceNotices = later("TraceNotices", false);

export interface PaneProps {
  opened: Opened;
  screen: Screen;
}

export function Workspace({ opened, screen }: PaneProps) {
  const [heights, setHeights] = useState({ flame: 40, trace: 63, graph: 61, information: 40 });
  const [codePercent, setCodePercent] = useState(40);

  return (
    <main class="workspace">
      <Notices
        notices={[...linkNotices.value, ...opened.overview.notices, ...screen.sourceNotices]}
      />
      <TraceNotices />
      <ExcerptBar opened={opened} />
      <RunBar opened={opened} screen={screen} />
      <TransformBar opened={opened} screen={screen} />
      <UpperTools opened={opened} screen={screen} />
      <div class="views-and-code">
        <div class="views">
          <UpperPane opened={opened} screen={screen} percent={heights[screen.pane]} />
          <Splitter
            label="Height of the flame graph"
            percent={heights[screen.pane]}
            onResize={(percent) => setHeights({ ...heights, [screen.pane]: percent })}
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
