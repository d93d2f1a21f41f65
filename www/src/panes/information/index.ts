import { lazy } from "../../ui/lazy";
import type { TabPane } from "../pane";
import "./information.css";

export const information: TabPane = {
  title: "Info",
  key: "9",
  height: 40,
  parts: lazy(async () => ({ View: (await import("./InformationPane")).InformationPane })),
};
