import { render } from "preact";
import { App } from "./chrome/App";
import { listenToKeys } from "./page/commands";
import { listenToDrops } from "./page/drop";
import { followAddress } from "./page/navigation";
import "./styles/base.css";
import "./styles/chrome.css";
import "./styles/welcome.css";
import "./styles/table.css";
import "./styles/flame.css";
import "./styles/runs.css";
import "./styles/formulas.css";
import "./styles/code.css";
import "./styles/questions.css";

render(<App />, document.getElementById("app") ?? document.body);
listenToDrops();
listenToKeys();
followAddress();
