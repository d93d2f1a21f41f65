import { lazy } from "../../ui/lazy";
import type { TabPane } from "../pane";
import "./graph.css";

export const graph: TabPane = {
  title: "Call graph",
  key: "8",
  height: 61,
  parts: lazy(() => import("./parts")),
};
