import type { Pane, Screen } from "../../../pkg/callscope";
import { command, withScreen } from "../../page/command";
import { act, type ViewProps } from "../../page/store";
import { eager, lazy } from "../../ui/lazy";
import type { SidePane } from "../pane";
import { paletteEntries } from "./actions";
import "./findings.css";

const list = lazy(() => import("./FindingList"));

export const findings: SidePane = {
  beside: "upper",
  title: () => "Findings",
  isShown,
  toggle: {
    command: command("Views", "Show or hide the findings", ["w"], withScreen(toggle)),
    icon: "bulb",
    isOffered: () => true,
  },
  parts: eager({ View, paletteEntries }),
};

const hasRoom = (pane: Pane) => ["flame", "study", "summary"].includes(pane);

/** The other upper panes, and a pattern's matches, need this place for lists of their own. */
function isShown({ pane, isPattern, hidesFindings }: Screen): boolean {
  return !hidesFindings && hasRoom(pane) && !isPattern;
}

function toggle(screen: Screen): void {
  act({ type: "findingsPane", shown: !isShown(screen) });
  if (!hasRoom(screen.pane)) act({ type: "pane", pane: "flame" });
  if (screen.isPattern) act({ type: "search", text: "" });
}

/** The frame takes its room in the first view, so that nothing moves when the list follows. */
function View(props: ViewProps) {
  const FindingList = list.value?.FindingList;
  return (
    <aside class="side-list findings" aria-label="Findings">
      {FindingList && <FindingList {...props} />}
    </aside>
  );
}
