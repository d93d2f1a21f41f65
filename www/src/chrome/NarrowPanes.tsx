/** The panes on a phone: one at a time, chosen in a bar at the bottom. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import type { ViewProps } from "../page/store";
import type { SidePane } from "../panes/pane";
import { SIDE_PANES } from "../panes/registry";
import { table } from "../panes/table";
import { TableTools } from "../panes/table/TableTools";
import { ChoiceBar } from "../setup/ChoiceBar";
import { PaneView } from "./panes";
import { Search } from "./Search";
import { MetricChooser, PaneTabs, PaneTools, UpperPane } from "./UpperPane";

type Choice = "table" | "picture" | SidePane;

/** The pane that a key or a command has just changed, if one has. */
function changedPane(before: Screen, now: Screen): Choice | undefined {
  // A finding changes several panes at once, and its text is still being read.
  if (now.finding) return undefined;
  const opened = SIDE_PANES.find(
    ({ beside, isShown }) => beside !== "upper" && isShown(now) && !isShown(before),
  );
  if (opened) return opened;
  if (now.pane !== before.pane) return "picture";
  return now.view === before.view ? undefined : "table";
}

export function NarrowPanes({ opened, screen }: ViewProps) {
  const [wanted, setWanted] = useState<Choice>(screen.pane === "flame" ? "table" : "picture");
  const last = useRef(screen);
  useLayoutEffect(() => {
    setWanted(changedPane(last.current, screen) ?? wanted);
    last.current = screen;
  }, [screen]);
  // The lists beside the picture need no setting here, where they take no room from another pane.
  const isAtHand = (pane: SidePane) =>
    pane.isShown(screen) || (pane.beside === "upper" && pane.toggle !== undefined);
  const chosen = typeof wanted === "string" || isAtHand(wanted) ? wanted : "table";
  const offered = SIDE_PANES.filter(
    (pane) => pane.isShown(screen) || pane.toggle?.isOffered(opened.overview),
  );

  const button = (choice: Choice, label: string) => (
    <button
      type="button"
      key={label}
      aria-current={choice === chosen}
      onClick={() =>
        typeof choice === "string" || isAtHand(choice)
          ? setWanted(choice)
          : choice.toggle?.command.run()
      }
    >
      {label}
    </button>
  );
  // Table and picture keep their size while they are hidden, and so their place and their drawing.
  const layer = (choice: Choice, children: ComponentChildren) => (
    <div class="layer" inert={choice !== chosen}>
      {children}
    </div>
  );
  return (
    <>
      <div class="toolbar narrow-search">
        <MetricChooser opened={opened} screen={screen} />
        <Search screen={screen} />
      </div>
      <ChoiceBar opened={opened} />
      <div class="layers">
        {layer(
          "table",
          <>
            <TableTools opened={opened} screen={screen} />
            <PaneView pane={table} opened={opened} screen={screen} />
          </>,
        )}
        {layer(
          "picture",
          <>
            <div class="toolbar">
              <PaneTabs opened={opened} screen={screen} />
              <PaneTools opened={opened} screen={screen} />
            </div>
            <UpperPane opened={opened} screen={screen} />
          </>,
        )}
        {typeof chosen !== "string" &&
          layer(chosen, <PaneView pane={chosen} opened={opened} screen={screen} />)}
      </div>
      <nav class="pane-bar" aria-label="Panes">
        {button("table", "Table")}
        {button("picture", "Picture")}
        {offered.map((pane) => button(pane, pane.title(opened.overview)))}
      </nav>
    </>
  );
}
