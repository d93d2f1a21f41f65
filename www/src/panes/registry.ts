/** All panes. The tabs, toolbars, keys, key sheet and palette are made from these lists. */

import type { Pane } from "../../pkg/callscope";
import { type Command, command } from "../page/command";
import { act } from "../page/store";
import { code } from "./code";
import { findings } from "./findings";
import { flame } from "./flame";
import { graph } from "./graph";
import { information } from "./information";
import { matches } from "./matches";
import { notes } from "./notes";
import type { PaneDefinition, SidePane, TabPane } from "./pane";
import { sources } from "./sources";
import { study } from "./study";
import { summary } from "./summary";
import { table } from "./table";
import { trace } from "./trace";

/** One entry for each `Pane` of the core, in the order of the tabs. */
export const TAB_PANES: Record<Pane, TabPane> = {
  flame,
  summary,
  study,
  trace,
  graph,
  information,
};

export const SIDE_PANES: SidePane[] = [matches, findings, sources, notes, code];

export const PANES: PaneDefinition[] = [table, ...SIDE_PANES, ...Object.values(TAB_PANES)];

export const TABS = (Object.entries(TAB_PANES) as [Pane, TabPane][]).map(
  ([pane, { title, key }]): [Pane, Command] => [
    pane,
    command("Views", title, [key], () => act({ type: "pane", pane })),
  ],
);
