import { useEffect, useRef } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { act } from "../page/store";
import { counted } from "../page/wording";
import { CommandButton } from "./controls";
import { Icon } from "./Icon";

export function Search({ screen: { search, matches } }: { screen: Screen }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // While the user types, the core's echo lags behind the field.
    if (input.current && document.activeElement !== input.current) input.current.value = search;
  }, [search]);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") act({ type: "nextMatch", backwards: event.shiftKey });
    if (event.key === "ArrowDown" || (event.key === "Escape" && !search))
      document.getElementById("table")?.focus();
  };
  const position =
    matches?.position === undefined ? "" : `${(matches.position + 1).toLocaleString("en")} of `;
  return (
    <div class="search">
      <span
        class="match-count"
        aria-live="polite"
        title={matches && `Inclusive cost of all matches: ${matches.cost.exact}`}
      >
        {matches && position + counted(matches.count, "match", "matches")}
        {matches?.cost.percent && ` · ${matches.cost.text} (${matches.cost.percent})`}
      </span>
      <label class="search-field">
        <Icon name="search" />
        <input
          ref={input}
          id="search"
          type="search"
          aria-label="Search"
          placeholder="Search  /"
          autocomplete="off"
          spellcheck={false}
          onInput={({ currentTarget }) => act({ type: "search", text: currentTarget.value })}
          onKeyDown={onKeyDown}
        />
      </label>
      <CommandButton command={COMMANDS.previousMatch} icon="up" disabled={!matches?.count} />
      <CommandButton command={COMMANDS.nextMatch} icon="down" disabled={!matches?.count} />
    </div>
  );
}
