// The shared styles come first, so that a pane's own rules win over them.
import "./styles/index.css";
import { render } from "preact";
import { App } from "./chrome/App";
import { listenToKeys } from "./chrome/keys";
import { listenToDrops } from "./page/drop";
import { followAddress } from "./page/navigation";
import { PANES } from "./panes/registry";

// The start-up check has put a message in the place of this element if the page can't run.
const app = document.getElementById("app");
if (app) {
  render(<App />, app);
  listenToDrops(PANES.flatMap(({ dropZone }) => dropZone ?? []));
  listenToKeys();
  followAddress();
}
