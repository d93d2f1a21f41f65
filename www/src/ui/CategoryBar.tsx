/** Where a run's time went, as one bar. */

import type { CategoryShare, SummaryView } from "../../pkg/callscope";
import { transform } from "../page/opening";
import { isDark } from "../page/theme";
import { css } from "./colours";
import "./category-bar.css";

export const fillOf = (tint: [number, number]) => css([isDark.value ? 0.58 : 0.75, ...tint]);

/** Smaller shares are only in the bar's tooltips, where there is little room. */
const LEAST_LISTED = 0.005;

export function CategoryBar({ shares }: Pick<SummaryView, "shares">) {
  const label = shares.map(({ title, text }) => `${title} ${text}`).join(", ");
  return shares.length === 0 ? null : (
    <div class="category-bar" role="img" aria-label={label}>
      {shares.map(({ title, text, share, tint }) => (
        <i
          key={title}
          title={`${title}: ${text}`}
          style={{ flex: share, background: fillOf(tint) }}
        />
      ))}
    </div>
  );
}

function Entry({ category, title, text, tint }: CategoryShare) {
  const content = (
    <>
      <i style={{ background: fillOf(tint) }} />
      {title} {text}
    </>
  );
  return category === "compute" ? (
    <span>{content}</span>
  ) : (
    <button
      type="button"
      title={`Collapse ${title}`}
      onClick={() => transform("collapse-module", { category })}
    >
      {content}
    </button>
  );
}

/** The facts, the bar with its key, and the sentences on one run. */
export function RunSummary({ summary, isBrief }: { summary: SummaryView; isBrief?: boolean }) {
  const { facts, shares, headline, cautions } = summary;
  return (
    <div class="run-summary">
      <p class="run-facts">{facts.join(" · ")}</p>
      <CategoryBar shares={shares} />
      <div class="category-key">
        {shares.map(
          (own) => (!isBrief || own.share >= LEAST_LISTED) && <Entry key={own.title} {...own} />,
        )}
      </div>
      {headline && <p>{headline}</p>}
      {cautions.map((text) => (
        <p key={text} class="fact-name">
          {text}
        </p>
      ))}
    </div>
  );
}
