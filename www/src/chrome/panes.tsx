/** Draws the panes of the registry. */

import type { ViewProps } from "../page/store";
import type { PaneDefinition, SidePane } from "../panes/pane";
import { PANES, SIDE_PANES } from "../panes/registry";
import { CommandButton } from "../ui/controls";
import { useLazy } from "../ui/lazy";

type Places = { beside: SidePane["beside"][] };

export function PaneView({ pane, ...props }: ViewProps & { pane: PaneDefinition }) {
  const View = useLazy(pane.parts)?.View;
  return View ? <View {...props} /> : null;
}

export function SidePanes({ beside, ...props }: ViewProps & Places) {
  return SIDE_PANES.map(
    (pane, index) =>
      beside.includes(pane.beside) &&
      pane.isShown(props.screen) && <PaneView key={index} pane={pane} {...props} />,
  );
}

export function SidePaneToggles({ beside, opened, screen }: ViewProps & Places) {
  return SIDE_PANES.filter((pane) => beside.includes(pane.beside)).map(
    ({ toggle, isShown, title }) =>
      toggle &&
      (toggle.isOffered(opened.overview) || isShown(screen)) && (
        <CommandButton
          key={toggle.icon}
          command={toggle.command}
          icon={toggle.icon}
          pressed={isShown(screen)}
        >
          {title(opened.overview)}
        </CommandButton>
      ),
  );
}

export function PaneNotices() {
  return PANES.map(({ parts }, index) => {
    const Notices = parts.value?.Notices;
    return Notices && <Notices key={index} />;
  });
}
