import type { Overview } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { opened } from "../page/store";
import { CommandButton, Menu, PopupButton } from "./controls";
import { Icon, Logo } from "./Icon";

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

function summary({ format, contextCount, sourceCount }: Overview): string {
  const sources = sourceCount > 1 ? [counted(sourceCount, "source")] : [];
  return [format, counted(contextCount, "context"), ...sources].join(" · ");
}

export function TopBar() {
  const overview = opened.value?.overview;
  return (
    <header class="top-bar">
      <Logo />
      {overview ? (
        <h1 title={overview.title}>{overview.title}</h1>
      ) : (
        <span class="brand">Callscope</span>
      )}
      <span class="summary">{overview && summary(overview)}</span>
      {overview && (
        <PopupButton
          title="Open another profile"
          label={
            <>
              Open
              <Icon name="down" />
            </>
          }
        >
          {(close) => <Menu commands={[COMMANDS.openFiles, COMMANDS.openFolder]} onClose={close} />}
        </PopupButton>
      )}
      <CommandButton command={COMMANDS.theme} icon="theme" />
      <CommandButton command={COMMANDS.keys} icon="help" />
    </header>
  );
}
