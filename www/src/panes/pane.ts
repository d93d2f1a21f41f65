/** What a pane's folder gives to the registry. */

import type { FunctionComponent } from "preact";
import type { Overview, Screen } from "../../pkg/callscope";
import type { Command, KeyBinding } from "../page/command";
import type { DropZone } from "../page/drop";
import type { ViewProps } from "../page/store";
import type { IconName } from "../ui/Icon";
import type { Lazy } from "../ui/lazy";

/** What a pane needs only once it is drawn, or once the palette is opened. */
export interface PaneParts {
  View: FunctionComponent<ViewProps>;
  /** The pane's controls in the upper toolbar, while its tab is chosen. */
  Tools?: FunctionComponent<ViewProps>;
  /** Banners at the top of the workspace. */
  Notices?: FunctionComponent;
  /** Commands without keys, which may depend on the profile and the view. */
  paletteEntries?(props: ViewProps): Command[];
}

export interface PaneDefinition {
  parts: Lazy<PaneParts>;
  /** Their keys work on the whole page, also while the pane is hidden. */
  commands?: Command[];
  /** For the key sheet: the keys that the pane handles itself while it has the focus. */
  localKeys?: KeyBinding[];
  dropZone?: DropZone;
}

/** A pane above the table, which a tab chooses. */
export interface TabPane extends PaneDefinition {
  title: string;
  key: string;
  /** In percent of the workspace, until the user drags the splitter. */
  height: number;
  /** By default, every experiment has the tab. */
  isOffered?(overview: Overview): boolean;
}

/** A pane that comes and goes on the right of the upper pane, of the table, or of both. */
export interface SidePane extends PaneDefinition {
  beside: "upper" | "table" | "both";
  title(overview: Overview): string;
  isShown(screen: Screen): boolean;
  /** The toolbar's button that shows and hides the pane. */
  toggle?: {
    command: Command;
    icon: IconName;
    isOffered(overview: Overview): boolean;
  };
}
