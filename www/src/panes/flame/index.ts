import { paletteEntry } from "../../page/command";
import { eager } from "../../ui/lazy";
import type { TabPane } from "../pane";
import { FLAME_COMMANDS } from "./commands";
import { FlamePane } from "./FlameGraph";
import { colourChoices, FlameTools } from "./FlameTools";
import "./flame.css";

export const flame: TabPane = {
  title: "Flame graph",
  key: "7",
  height: 40,
  parts: eager({
    View: FlamePane,
    Tools: FlameTools,
    paletteEntries: ({ opened, screen }) =>
      colourChoices(opened.overview, screen).map(({ title, choose }) =>
        paletteEntry(title, choose),
      ),
  }),
  commands: Object.values(FLAME_COMMANDS),
  localKeys: [
    { group: "Flame graph", label: "Move between boxes", keys: ["←", "↑", "↓", "→"] },
    { group: "Flame graph", label: "Zoom in, and out again", keys: ["Enter", "Esc"] },
  ],
};
