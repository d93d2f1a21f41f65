import { useState } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import { linkNotices, type Opened } from "../page/store";
import { StackLegend } from "../panes/table/Stack";
import { Crumbs, TableTools } from "../panes/table/TableTools";
import { TreeTable } from "../panes/table/TreeTable";
import { RunBar } from "../setup/RunBar";
import { ExcerptBar } from "../setup/TimeRangeBar";
import { TransformBar } from "../setup/TransformBar";
import { DetailsView } from "../ui/details";
import { later } from "../ui/lazy";
import { Notices } from "../ui/messages";
import { RowMenu } from "../ui/RowMenu";
import { Splitter } from "../ui/Splitter";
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
