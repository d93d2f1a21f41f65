import { useRef, useState } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import { FlameGraph } from "../flame/FlameGraph";
import { FlameTools } from "../flame/FlameTools";
import { drag } from "../page/hooks";
import { linkNotices, type Opened } from "../page/store";
import { RunBar } from "../runs/RunBar";
import { SourcesPane } from "../runs/SourcesPane";
import { Crumbs, TableTools } from "../table/TableTools";
import { TreeTable } from "../table/TreeTable";
import { DetailsView } from "./details";
import { Notices } from "./messages";
import { RowMenu } from "./RowMenu";

export interface PaneProps {
  opened: Opened;
  screen: Screen;
}

export function Workspace({ opened, screen }: PaneProps) {
  const main = useRef<HTMLElement>(null);
  const [flamePercent, setFlamePercent] = useState(38);
  const resize = (percent: number) => setFlamePercent(Math.min(Math.max(percent, 0), 85));
  const resizeByKey = (event: KeyboardEvent) => {
    const step = { ArrowUp: -5, ArrowDown: 5 }[event.key];
    if (step) resize(flamePercent + step);
  };
  return (
    <main ref={main} class="workspace">
      <Notices
        notices={[...linkNotices.value, ...opened.overview.notices, ...screen.sourceNotices]}
      />
      <RunBar opened={opened} screen={screen} />
      <FlameTools opened={opened} screen={screen} />
      <section class="flame-pane" aria-label="Flame graph" style={{ height: `${flamePercent}%` }}>
        <FlameGraph opened={opened} screen={screen} />
      </section>
      <hr
        class="splitter"
        tabIndex={0}
        aria-label="Height of the flame graph"
        aria-valuenow={Math.round(flamePercent)}
        onKeyDown={resizeByKey}
        onPointerDown={(event) =>
          drag(event, (_, y) =>
            resize(flamePercent + (100 * y) / (main.current?.clientHeight ?? 1)),
          )
        }
      />
      <TableTools opened={opened} screen={screen} />
      <div class="table-and-sources">
        <div id="view" class="table-pane" role="tabpanel" aria-labelledby={`tab-${screen.view}`}>
          <Crumbs screen={screen} />
          <TreeTable opened={opened} screen={screen} />
        </div>
        {screen.sourcesPane && <SourcesPane opened={opened} screen={screen} />}
      </div>
      <RowMenu />
      <section class="selection" aria-label="Selected row">
        <DetailsView details={screen.selection} exact />
      </section>
    </main>
  );
}
