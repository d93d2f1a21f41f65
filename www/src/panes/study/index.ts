import { lazy } from "../../ui/lazy";
import type { TabPane } from "../pane";
import "./study.css";

export const study: TabPane = {
  title: "Study",
  key: "5",
  height: 58,
  isOffered: ({ runCount, setup, singledOut }) => !!setup.study || (runCount > 1 && !singledOut),
  parts: lazy(() => import("./parts")),
};
