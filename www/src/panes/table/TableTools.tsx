import type { Screen, View } from "../../../pkg/callscope";
import type { PaneProps } from "../../chrome/Workspace";
import { COMMANDS, type Command, tooltip } from "../../page/commands";
import { shortened } from "../../page/names";
import { act, working } from "../../page/store";
import { TransformMenu } from "../../setup/TransformBar";
import { CommandButton, Menu, PopupButton } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { later } from "../../ui/lazy";
import { ROW_COMMANDS } from "../../ui/RowMenu";
import { Tabs } from "../../ui/Tabs";

const TABS: [View, Command][] = [
  ["top-down", COMMANDS.topDown],
  ["bottom-up", COMMANDS.bottomUp],
  ["flat", COMMANDS.flat],
  ["inlining", COMMANDS.inlining],
];

const ColumnChooser = later("ColumnChooser");

const ALL_LEVELS = 2 ** 32 - 1;
const DEPTHS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30];

function depthCommand(depth: number): Command {
  const label =
    { 1: "1 level (collapse all)", [ALL_LEVELS]: "All levels" }[depth] ?? `${depth} levels`;
  return { label, keys: [], group: "Rows", run: () => act({ type: "expandToDepth", depth }) };
}

export const DEPTH_COMMANDS = [...DEPTHS, ALL_LEVELS].map(depthCommand);

export function TableTools({ opened, screen }: PaneProps) {
  return (
    <div class="toolbar">
      <Tabs
        label="Views"
        controls="view"
        tabs={TABS.filter(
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
        title={tooltip(COMMANDS.depth)}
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
          <CommandButton command={COMMANDS.flatten} disabled={!screen.canFlatten}>
            Flatten
          </CommandButton>
          <CommandButton command={COMMANDS.unflatten} disabled={screen.flattened === 0}>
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
          aria-label="Reading the sources"
          title="Reading the sources"
          value={working.value}
        />
      )}
      {(opened.overview.hasSources || screen.sourcesPane) && (
        <CommandButton command={COMMANDS.sources} icon="bars" pressed={screen.sourcesPane}>
          Sources
        </CommandButton>
      )}
      {(opened.overview.hasFiles || screen.code.shown) && (
        <CommandButton command={COMMANDS.code} icon="code" pressed={screen.code.shown}>
          Code
        </CommandButton>
      )}
      <CommandButton command={COMMANDS.formulas} icon="function">
        Formulas
      </CommandButton>
      <PopupButton
        id="columns"
        title={tooltip(COMMANDS.columns)}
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

export function Crumbs({ screen: { crumbs, view } }: { screen: Screen }) {
  if (crumbs.length < 2) return null;
  // The end of a long path is what matters.
  const showEnd = (nav: HTMLElement | null) => nav?.scrollTo({ left: nav.scrollWidth });
  const crumb = ({ row, name }: Screen["crumbs"][number]) => (
    <button
      type="button"
      key={row}
      class="crumb"
      title={name}
      aria-current={row === crumbs.at(-1)?.row ? "location" : undefined}
      onClick={() => act({ type: "zoom", shape: view, row })}
    >
      {shortened(name, 36)}
    </button>
  );
  return (
    <nav class="crumbs" aria-label="Breadcrumbs">
      {crumbs.slice(0, 1).map(crumb)}
      <div ref={showEnd}>{crumbs.slice(1).map(crumb)}</div>
    </nav>
  );
}
