import { lazy } from "../../ui/lazy";
import type { SidePane } from "../pane";
import "./matches.css";

export const matches: SidePane = {
  beside: "upper",
  title: () => "Matches",
  isShown: ({ isPattern }) => isPattern,
  parts: lazy(async () => ({ View: (await import("./MatchPane")).MatchPane })),
};
