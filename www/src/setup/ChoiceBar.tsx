import { configure } from "../page/opening";
import type { ViewProps } from "../page/store";
import { sourcesTitle } from "../page/wording";

export function chooseAll(): void {
  configure({ sources: null, excluded: null });
}

/** The bar above the total that says that only some ranks or threads count. */
export function ChoiceBar({ opened: { overview } }: Pick<ViewProps, "opened">) {
  if (!overview.chosenShare) return null;
  return (
    <div class="toolbar excerpt-bar">
      <span role="note">All costs are of only {overview.chosenShare}.</span>
      <button type="button" class="tool link" onClick={chooseAll}>
        Count all {sourcesTitle(overview).toLowerCase()}
      </button>
    </div>
  );
}
