import { useState } from "preact/hooks";
import type { Pane } from "../../pkg/callscope";
import { isNarrow } from "../page/narrow";
import type { ViewProps } from "../page/store";
import { linkNotices } from "../page/store";
import { SIDE_PANES, TAB_PANES } from "../panes/registry";
import { table } from "../panes/table";
import { TableTools } from "../panes/table/TableTools";
import { ChoiceBar } from "../setup/ChoiceBar";
import { RunBar } from "../setup/RunBar";
import { TimeRangeBar } from "../setup/TimeRangeBar";
import { TransformBar } from "../setup/TransformBar";
import { DetailsView } from "../ui/details";
import { Notices } from "../ui/messages";
import { RowMenu } from "../ui/RowMenu";
import { Splitter } from "../ui/Splitter";
import { NarrowPanes } from "./NarrowPanes";
import { PaneNotices, PaneView, SidePanes, SidePaneToggles } from "./panes";
import { UpperPane, UpperTools } from "./UpperPane";

const INCOMPLETE_COPY =
  "Some files could not be read when this copy was saved, so its numbers may be incomplete.";

export function Workspace({ opened, screen }: ViewProps) {
  const Panes = isNarrow.value ? NarrowPanes : WidePanes;
  return (
    <main class="workspace">
      <Notices
        notices={[
          ...(opened.inputs.isIncomplete ? [INCOMPLETE_COPY] : []),
          ...linkNotices.value,
          ...opened.overview.notices,
          ...screen.sourceNotices,
        ]}
      />
      <PaneNotices />
      <TimeRangeBar opened={opened} />
      <RunBar opened={opened} screen={screen} />
      {screen.prediction && (
        <div class="toolbar excerpt-bar">
          <span role="note">{screen.prediction}</span>
        </div>
      )}
      <TransformBar opened={opened} screen={screen} />
      <Panes opened={opened} screen={screen} />
      <RowMenu />
      <section class="selection" aria-label="Selected row">
        <DetailsView details={screen.selection} exact />
      </section>
    </main>
  );
}

function WidePanes({ opened, screen }: ViewProps) {
  const [heights, setHeights] = useState<Partial<Record<Pane, number>>>({});
  const [sideWidth, setSideWidth] = useState(40);
  const height = heights[screen.pane] ?? TAB_PANES[screen.pane].height;
  const hasSide = SIDE_PANES.some(({ beside, isShown }) => beside === "both" && isShown(screen));

  return (
    <>
      <UpperTools opened={opened} screen={screen} />
      <div class="views-and-code">
        <div class="views">
          <UpperPane opened={opened} screen={screen} percent={height}>
            <SidePanes beside={["upper"]} opened={opened} screen={screen} />
          </UpperPane>
          <Splitter
            label="Height of the flame graph"
            percent={height}
            onResize={(percent) => setHeights({ ...heights, [screen.pane]: percent })}
          />
          <TableTools opened={opened} screen={screen}>
            <SidePaneToggles beside={["table", "both"]} opened={opened} screen={screen} />
          </TableTools>
          <ChoiceBar opened={opened} />
          <div class="table-and-sources">
            <PaneView pane={table} opened={opened} screen={screen} />
            <SidePanes beside={["table"]} opened={opened} screen={screen} />
          </div>
        </div>
        {hasSide && (
          <>
            <Splitter
              label="Width of the source code"
              percent={sideWidth}
              isVertical
              onResize={setSideWidth}
            />
            <div class="code-side" style={{ width: `${sideWidth}%` }}>
              <SidePanes beside={["both"]} opened={opened} screen={screen} />
            </div>
          </>
        )}
      </div>
    </>
  );
}
