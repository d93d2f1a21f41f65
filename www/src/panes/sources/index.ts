import { command } from "../../page/command";
import { act } from "../../page/store";
import { sourcesTitle } from "../../page/wording";
import { lazy } from "../../ui/lazy";
import type { SidePane } from "../pane";
import "./sources.css";

export const sources: SidePane = {
  beside: "table",
  title: sourcesTitle,
  isShown: ({ sourcesPane }) => sourcesPane,
  toggle: {
    command: command("Views", "Plot and choose ranks and threads", ["r"], () =>
      act({ type: "sourcesPane" }),
    ),
    icon: "bars",
    isOffered: ({ hasSources }) => hasSources,
  },
  parts: lazy(() => import("./parts")),
};
