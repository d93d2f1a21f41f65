import { lazy } from "../../ui/lazy";
import type { SidePane } from "../pane";
import { TOGGLE_CODE } from "./commands";
import { SOURCE_DROP } from "./source-folder";
import "./code.css";

export const code: SidePane = {
  beside: "both",
  title: () => "Code",
  isShown: ({ code }) => code.shown,
  toggle: {
    command: TOGGLE_CODE,
    icon: "code",
    isOffered: ({ hasFiles }) => hasFiles,
  },
  dropZone: SOURCE_DROP,
  parts: lazy(() => import("./parts")),
};
