import { lazy } from "../../ui/lazy";
import type { TabPane } from "../pane";
import "./summary.css";

export const summary: TabPane = {
  title: "Summary",
  key: "u",
  height: 56,
  parts: lazy(() => import("./parts")),
};
