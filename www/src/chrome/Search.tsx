import { useEffect, useRef } from "preact/hooks";
import type { Screen } from "../../pkg/callscope";
import { COMMANDS } from "../page/commands";
import { act } from "../page/store";
import { FOR_MATCHES } from "../page/transforms";
import { counted } from "../page/wording";
import { CommandButton, Menu, PopupButton } from "../ui/controls";
import { FaultView } from "../ui/FaultView";
import { Icon } from "../ui/Icon";

const HELP = `A part of a name, or a pattern:
main > solve: a direct call.  main >> *MPI_*: at any depth
loop [inclusive > 5%] (>> "<gpu copyin>", >> "<gpu kernel>")
* @x >> * @x: recursion.  function /^Calc/ [callers = 1]`;

export function Search({
  screen: { search, matches, searchFault, isPattern },
}: {
  screen: Screen;
}) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // While the user types, the core's copy of the text lags behind, and must not overwrite it.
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
          placeholder="Search, or a > b  /"
          title={HELP}
          aria-invalid={!!searchFault}
          class={isPattern ? "pattern" : undefined}
          autocomplete="off"
          spellcheck={false}
          onInput={({ currentTarget }) => act({ type: "search", text: currentTarget.value })}
          onKeyDown={onKeyDown}
        />
      </label>
      <CommandButton command={COMMANDS.previousMatch} icon="up" disabled={!matches?.count} />
      <CommandButton command={COMMANDS.nextMatch} icon="down" disabled={!matches?.count} />
      {!!matches?.count && (
        <PopupButton title="Transform the matches" label={<Icon name="filter" />}>
          {(close) => <Menu commands={FOR_MATCHES} onClose={close} />}
        </PopupButton>
      )}
      {searchFault && (
        <div class="pattern-fault" role="status">
          <FaultView
            text={searchFault[0]}
            fault={searchFault[1]}
            onFix={(head, tail) => {
              // Some browsers leave the focus in the field when a button is clicked.
              if (input.current) input.current.value = head + tail;
              act({ type: "search", text: head + tail });
            }}
          />
        </div>
      )}
    </div>
  );
}
