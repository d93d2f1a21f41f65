import type { Kind } from "../../pkg/callscope";
import { COMMANDS, type Command, keyName } from "../page/commands";
import { Dialog } from "../ui/Dialog";
import { KIND_NAMES } from "../ui/details";
import { Icon } from "../ui/Icon";

/** Keys that the table, the flame graph and the trace handle themselves. */
const LOCAL_KEYS: Omit<Command, "run">[] = [
  { group: "Rows", label: "Move", keys: ["↑", "↓", "PgUp", "PgDn", "Home", "End"] },
  { group: "Rows", label: "Collapse, expand", keys: ["←", "→", "Space"] },
  { group: "Rows", label: "Zoom in", keys: ["Enter"] },
  { group: "Rows", label: "Row menu", keys: ["Shift+F10"] },
  { group: "Flame graph", label: "Move between boxes", keys: ["←", "↑", "↓", "→"] },
  { group: "Flame graph", label: "Zoom in, and out again", keys: ["Enter", "Esc"] },
  { group: "Trace", label: "Pan", keys: ["←", "↑", "↓", "→"] },
  { group: "Trace", label: "Zoom the time", keys: ["+", "-", "Wheel"] },
  { group: "Trace", label: "Zoom the lines", keys: ["PgUp", "PgDn", "Alt+Wheel"] },
  { group: "Trace", label: "Zoom to an area, and out again", keys: ["Shift+Drag", "Esc"] },
  { group: "Trace", label: "Set and move the crosshair", keys: ["Enter", "Shift+Arrows"] },
  { group: "Trace", label: "Change the depth", keys: ["[", "]"] },
];

const GROUPS: Command["group"][] = ["Views", "Rows", "Flame graph", "Trace", "General"];
const KINDS: Kind[] = ["entry", "function", "inlined", "loop", "line", "scope"];

export function KeySheet() {
  const entries = [...LOCAL_KEYS, ...Object.values(COMMANDS)].filter(({ keys }) => keys.length > 0);
  return (
    <Dialog title="Keyboard shortcuts">
      <div class="key-sheet">
        {GROUPS.map((group) => (
          <section key={group}>
            <h3>{group}</h3>
            {entries
              .filter((entry) => entry.group === group)
              .map(({ label, keys }) => (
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
