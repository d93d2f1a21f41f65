/** A pattern's matches as a list, and why the selected row doesn't match. */

import { useAnswer } from "../../page/hooks";
import type { ViewProps } from "../../page/store";
import { act } from "../../page/store";
import { Icon } from "../../ui/Icon";

export function MatchPane({ opened: { core }, screen }: ViewProps) {
  const {
    matches = [],
    reasons = [],
    whyNot,
    generation,
  } = useAnswer(() => core.ask("matchList"), [screen]) ?? {};
  const more = (screen.matches?.count ?? 0) - matches.length;
  return (
    <aside class="side-list" aria-label="Matches">
      {screen.searchFault && <h3>Nothing is matched while the pattern has a fault.</h3>}
      {whyNot && screen.selection.kind !== "root" && (
        <p class="why-not">
          <b>Why not the selected row?</b> {whyNot}
        </p>
      )}
      {reasons.length > 0 && <h3>Nothing matches. The nearest misses come first.</h3>}
      {reasons.map(([reason, count]) => (
        <p class="reason" key={reason}>
          <span>{count.toLocaleString("en")} ×</span> {reason}
        </p>
      ))}
      {matches.map(({ node, kind, name, label, place, context, cost }, position) => (
        <button
          type="button"
          class="side-line"
          key={position}
          title={`${name}\n${place}`}
          aria-current={position === screen.matches?.position}
          onClick={() => act({ type: "selectNode", node, generation })}
        >
          <Icon name={kind} />
          <span class="label">{label}</span>
          <span class="side-cost">
            {cost.text} <span class="percent">{cost.percent}</span>
          </span>
          <small>{context}</small>
        </button>
      ))}
      {matches.length > 0 && more > 0 && (
        <p class="fact-name">And {more.toLocaleString("en")} cheaper ones.</p>
      )}
    </aside>
  );
}
