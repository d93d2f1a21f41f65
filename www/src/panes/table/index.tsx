import { titled } from "../../page/command";
import type { ViewProps } from "../../page/store";
import { eager } from "../../ui/lazy";
import type { PaneDefinition } from "../pane";
import { DEPTH_COMMANDS, TABLE_COMMANDS } from "./commands";
import { StackLegend } from "./Stack";
import { Crumbs } from "./TableTools";
import { TreeTable } from "./TreeTable";
import "./table.css";

export const table: PaneDefinition = {
  parts: eager({ View, paletteEntries: () => titled("Expand", DEPTH_COMMANDS) }),
  commands: Object.values(TABLE_COMMANDS),
  localKeys: [
    { group: "Rows", label: "Move", keys: ["↑", "↓", "PgUp", "PgDn", "Home", "End"] },
    { group: "Rows", label: "Collapse, expand", keys: ["←", "→", "Space"] },
    { group: "Rows", label: "Zoom in", keys: ["Enter"] },
    { group: "Rows", label: "Row menu", keys: ["Shift+F10"] },
  ],
};

function View({ opened, screen }: ViewProps) {
  return (
    <div id="view" class="table-pane" role="tabpanel" aria-labelledby={`tab-${screen.view}`}>
      <Crumbs screen={screen} />
      <TreeTable opened={opened} screen={screen} />
      <StackLegend screen={screen} />
    </div>
  );
}
