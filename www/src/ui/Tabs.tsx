import type { Command } from "../page/command";
import { tooltip } from "../page/command";

interface TabsProps<Name extends string> {
  label: string;
  /** The id of the panel. */
  controls: string;
  tabs: [Name, Command][];
  current: Name;
}

export function Tabs<Name extends string>({ label, controls, tabs, current }: TabsProps<Name>) {
  const step = (event: KeyboardEvent) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const position = tabs.findIndex(
      ([name]) => event.target === document.getElementById(`tab-${name}`),
    );
    const [name, command] = (direction && tabs.at((position + direction) % tabs.length)) || [];
    document.getElementById(`tab-${name}`)?.focus();
    command?.run();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={step}>
      {tabs.map(([name, command]) => (
        <button
          type="button"
          role="tab"
          class="tab"
          key={name}
          id={`tab-${name}`}
          title={tooltip(command)}
          aria-selected={name === current}
          aria-controls={controls}
          tabIndex={name === current ? 0 : -1}
          onClick={command.run}
        >
          {command.label}
        </button>
      ))}
    </div>
  );
}
