import { lazy } from "../../ui/lazy";
import type { TabPane } from "../pane";
import { CLEAR_LIGHT } from "./light";
import "./trace.css";

export const trace: TabPane = {
  title: "Trace",
  key: "6",
  height: 63,
  parts: lazy(() => import("./parts")),
  commands: [CLEAR_LIGHT],
  localKeys: [
    { group: "Trace", label: "Pan", keys: ["←", "↑", "↓", "→"] },
    { group: "Trace", label: "Zoom the time", keys: ["+", "-", "Wheel"] },
    { group: "Trace", label: "Zoom the lines", keys: ["PgUp", "PgDn", "Alt+Wheel"] },
    { group: "Trace", label: "Zoom to an area, and out again", keys: ["Shift+Drag", "Esc"] },
    { group: "Trace", label: "Set and move the crosshair", keys: ["Enter", "Shift+Arrows"] },
    { group: "Trace", label: "Change the depth", keys: ["[", "]"] },
  ],
};
