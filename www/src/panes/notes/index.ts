import { command } from "../../page/command";
import { act } from "../../page/store";
import { lazy } from "../../ui/lazy";
import type { SidePane } from "../pane";
import "./notes.css";

export const notes: SidePane = {
  beside: "table",
  title: () => "Notes",
  isShown: ({ notesPane }) => notesPane,
  toggle: {
    command: command("Views", "Write notes, and save a report", ["j"], () =>
      act({ type: "notesPane" }),
    ),
    icon: "note",
    isOffered: () => true,
  },
  parts: lazy(() => import("./NotesPane")),
};
