import { titled } from "../page/command";
import { COMMANDS, isOffered } from "../page/commands";
import { EXPORTS } from "../page/exports";
import { isNarrow } from "../page/narrow";
import { canRedo, canUndo, goHome } from "../page/navigation";
import { isInNotebook } from "../page/notebook";
import { actionWaits, failedRead, opened } from "../page/store";
import { summary } from "../page/wording";
import { CommandButton, Menu, PopupButton } from "../ui/controls";
import { Icon, Logo } from "../ui/Icon";

export function TopBar() {
  const overview = opened.value?.overview;
  return (
    <header class="top-bar">
      {isInNotebook ? (
        <span class="home">
          <Logo />
        </span>
      ) : (
        <button type="button" class="home" title="Start page" onClick={goHome}>
          <Logo />
        </button>
      )}
      {overview ? (
        <h1 title={overview.title}>{overview.title}</h1>
      ) : (
        <span class="brand">Callscope</span>
      )}
      <span class="summary">
        {overview && summary(overview)}
        {overview?.isPreview && (
          <i role="status">
            {" · The small rows are "}
            {failedRead.value ? "missing" : "still loading…"}
          </i>
        )}
      </span>
      {actionWaits.value && (
        <label class="waiting">
          <progress /> Waiting for all rows
        </label>
      )}
      {isNarrow.value ? <FewTools isOpen={!!overview} /> : <AllTools isOpen={!!overview} />}
    </header>
  );
}

function AllTools({ isOpen }: { isOpen: boolean }) {
  return (
    <>
      {isOpen && (
        <>
          <CommandButton command={COMMANDS.undo} icon="undo" disabled={!canUndo.value} />
          <CommandButton command={COMMANDS.redo} icon="redo" disabled={!canRedo.value} />
          {!isInNotebook && <OpenMenu />}
          <PopupButton
            id="export"
            title="Export what is shown (E)"
            label={
              <>
                Export <Icon name="down" />
              </>
            }
          >
            {(close) => <Menu commands={EXPORTS} onClose={close} />}
          </PopupButton>
          <CommandButton command={COMMANDS.copyLink} icon="link">
            Copy link
          </CommandButton>
          <CommandButton command={COMMANDS.save} icon="save">
            Save as one HTML file
          </CommandButton>
        </>
      )}
      <CommandButton command={COMMANDS.palette} icon="prompt">
        Commands
      </CommandButton>
      <CommandButton command={COMMANDS.theme} icon="theme" />
      <CommandButton command={COMMANDS.keys} icon="help" />
    </>
  );
}

function OpenMenu() {
  return (
    <PopupButton
      title="Open another profile"
      label={
        <>
          Open
          <Icon name="down" />
        </>
      }
    >
      {(close) => (
        <Menu
          commands={[
            COMMANDS.openFiles,
            COMMANDS.openFolder,
            COMMANDS.openAddress,
            COMMANDS.inputs,
          ]}
          onClose={close}
        />
      )}
    </PopupButton>
  );
}

function FewTools({ isOpen }: { isOpen: boolean }) {
  const { openFiles, openAddress, inputs, redo, save, theme, palette } = COMMANDS;
  const ofProfile = isOpen ? [inputs, redo, save, ...titled("Export", EXPORTS)] : [];
  return (
    <>
      {isOpen && <CommandButton command={COMMANDS.undo} icon="undo" disabled={!canUndo.value} />}
      {isOpen && <CommandButton command={COMMANDS.copyLink} icon="link" />}
      <PopupButton id="export" title="Menu" label={<Icon name="more" />}>
        {(close) => (
          <Menu
            commands={[openFiles, openAddress, ...ofProfile, theme, palette].filter(isOffered)}
            onClose={close}
          />
        )}
      </PopupButton>
    </>
  );
}
