import { configure } from "../page/opening";
import type { ViewProps } from "../page/store";

/** The bar that says that the costs are computed from a time range of the trace. */
export function TimeRangeBar({ opened: { overview } }: Pick<ViewProps, "opened">) {
  if (!overview.excerpt) return null;
  return (
    <div class="toolbar excerpt-bar">
      <span role="note">{overview.excerpt}</span>
      <button
        type="button"
        class="tool link"
        onClick={() => configure({ excerpt: null, singledOut: null })}
      >
        Back to the measured profile
      </button>
    </div>
  );
}
