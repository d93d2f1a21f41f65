import type { ComponentChildren } from "preact";
import type { Screen } from "../../../pkg/callscope";
import { tooltip } from "../../page/command";
import { COMMANDS } from "../../page/commands";
import type { ViewProps } from "../../page/store";
import { act, working } from "../../page/store";
import { TransformMenu } from "../../setup/TransformBar";
import { CommandButton, Menu, PopupButton } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { lazy, lazyComponent } from "../../ui/lazy";
import { ROW_COMMANDS } from "../../ui/RowMenu";
import { Tabs } from "../../ui/Tabs";
import { DEPTH_COMMANDS, TABLE_COMMANDS, VIEW_TABS } from "./commands";

const ColumnChooser = lazyComponent(
  lazy(() => import("./ColumnChooser")),
  (own) => own.ColumnChooser,
);

/** The children are the buttons of the panes beside the table. */
export function TableTools({
  opened,
  screen,
  children,
}: ViewProps & { children?: ComponentChildren }) {
  return (
    <div class="toolbar">
      <Tabs
        label="Views"
        controls="view"
        tabs={VIEW_TABS.filter(
          ([view]) => view !== "inlining" || view === screen.view || opened.overview.hasInlining,
        )}
        current={screen.view}
      />
      <CommandButton command={COMMANDS.hotPath} icon="fire">
        Hot path
      </CommandButton>
      <CommandButton command={COMMANDS.zoom} icon="zoom">
        Zoom
      </CommandButton>
      <PopupButton
        id="depth"
        title={tooltip(TABLE_COMMANDS.depth)}
        label={
          <>
            Expand <Icon name="down" />
          </>
        }
      >
        {(close) => <Menu commands={DEPTH_COMMANDS} onClose={close} />}
      </PopupButton>
      {screen.view === "flat" && (
        <>
          <CommandButton command={TABLE_COMMANDS.flatten} disabled={!screen.canFlatten}>
            Flatten
          </CommandButton>
          <CommandButton command={TABLE_COMMANDS.unflatten} disabled={screen.flattened === 0}>
            Unflatten
          </CommandButton>
        </>
      )}
      <TransformMenu />
      <PopupButton title="More for the selected row" label={<Icon name="more" />}>
        {(close) => <Menu commands={ROW_COMMANDS} onClose={close} />}
      </PopupButton>
      <span class="spring" />
      {working.value !== undefined && (
        <progress
          aria-label="Reading the ranks and threads"
          title="Reading the ranks and threads"
          value={working.value}
        />
      )}
      {children}
      <CommandButton command={COMMANDS.formulas} icon="function">
        Formulas
      </CommandButton>
      <PopupButton
        id="columns"
        title={tooltip(TABLE_COMMANDS.columns)}
        label={
          <>
            <Icon name="columns" /> <span>Columns</span>
          </>
        }
      >
        {() => <ColumnChooser opened={opened} screen={screen} />}
      </PopupButton>
    </div>
  );
}

export function Crumbs({ screen: { crumbs, view, generation } }: { screen: Screen }) {
  if (crumbs.length < 2) return null;
  // A path that is too long is scrolled to its end, which matters most.
  const showEnd = (nav: HTMLElement | null) => nav?.scrollTo({ left: nav.scrollWidth });
  const crumb = ({ row, name, label }: Screen["crumbs"][number]) => (
    <button
      type="button"
      key={row}
      class="crumb"
      title={name}
      aria-current={row === crumbs.at(-1)?.row ? "location" : undefined}
      onClick={() => act({ type: "zoom", shape: view, row, generation })}
    >
      {label}
    </button>
  );
  return (
    <nav class="crumbs" aria-label="Breadcrumbs">
      {crumbs.slice(0, 1).map(crumb)}
      <div ref={showEnd}>{crumbs.slice(1).map(crumb)}</div>
    </nav>
  );
}
