/** The legend beside the trace, where the user also pins colours. */

import { Icon } from "../../ui/Icon";
import type { CellColours } from "./cell-colours";
import { type LegendEntry, legendOf, shareText } from "./legend";
import { CLEAR_LIGHT } from "./light";
import { change, settings } from "./viewport";

/** Without a colour, the function is unpinned. */
function pin(name: string, colour?: string): void {
  const others = (settings().pinned ?? []).filter(([own]) => own !== name);
  change({ pinned: colour ? [...others, [name, colour]] : others });
}

function Entry({ label, name, colour, isIdle, share }: LegendEntry) {
  const isPinned = settings().pinned?.some(([own]) => own === name) ?? false;
  return (
    <p class="side-line legend-line">
      {name === undefined ? (
        <i class={isIdle ? "swatch idle" : "swatch"} style={{ backgroundColor: colour }} />
      ) : (
        <input
          type="color"
          class="swatch"
          aria-label={`Colour of ${label}`}
          title="Choose its colour"
          value={colour}
          style={{ backgroundColor: colour }}
          onChange={({ currentTarget }) => pin(name, currentTarget.value)}
        />
      )}
      <span class="label" title={name}>
        {label}
      </span>
      <span class="side-cost">
        {name !== undefined && (
          <button
            type="button"
            class="pin"
            aria-label={`Pin the colour of ${label}`}
            title="Keep this colour at every depth, and in the link"
            aria-pressed={isPinned}
            onClick={() => pin(name, isPinned ? undefined : colour)}
          >
            <Icon name="pin" />
          </button>
        )}
        {shareText(share)}
      </span>
    </p>
  );
}

export function ColourList({ colours }: { colours: CellColours }) {
  const { depth, light } = colours.picture;
  return (
    <section aria-label="Functions in the picture">
      <h3>{light ? "Share of the pixels" : `Share of the pixels, at depth ${depth}`}</h3>
      {legendOf(colours).map((entry) => (
        <Entry key={entry.label} {...entry} />
      ))}
      {light && (
        <button type="button" class="tool link" onClick={CLEAR_LIGHT.run}>
          Show all colours (Esc)
        </button>
      )}
    </section>
  );
}
