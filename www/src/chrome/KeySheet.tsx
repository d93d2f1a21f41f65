import type { Kind } from "../../pkg/callscope";
import { keyName } from "../page/command";
import { PANES } from "../panes/registry";
import { Dialog } from "../ui/Dialog";
import { KIND_NAMES } from "../ui/details";
import { Icon } from "../ui/Icon";
import { ALL_COMMANDS } from "./keys";

const BINDINGS = [...PANES.flatMap(({ localKeys = [] }) => localKeys), ...ALL_COMMANDS].filter(
  ({ keys }) => keys.length > 0,
);
const GROUPS = [...new Set(["Views", ...BINDINGS.map(({ group }) => group)])];
const KINDS: Kind[] = ["entry", "function", "inlined", "loop", "line", "scope"];

export function KeySheet() {
  return (
    <Dialog title="Keyboard shortcuts">
      <div class="key-sheet">
        {GROUPS.map((group) => (
          <section key={group}>
            <h3>{group}</h3>
            {BINDINGS.filter((entry) => entry.group === group).map(({ label, keys }) => (
              <p key={label}>
                <span>{label}</span>
                {keys.map((key) => (
                  <kbd key={key}>{keyName(key)}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
      <p class="legend">
        {KINDS.map((kind) => (
          <span key={kind}>
            <Icon name={kind} />
            {KIND_NAMES[kind]}
          </span>
        ))}
        <span>
          <span class="call-line">42</span>Line of the call
        </span>
      </p>
    </Dialog>
  );
}
