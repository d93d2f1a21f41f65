/** The stack of transforms, and the menu that adds to it. */

import { transform } from "../page/opening";
import type { ViewProps } from "../page/store";
import { FOR_EVERYTHING, FOR_SELECTION, removeStep } from "../page/transforms";
import { Menu, PopupButton } from "../ui/controls";
import { Icon } from "../ui/Icon";

export function TransformBar({ opened: { overview }, screen: { steps } }: ViewProps) {
  if (steps.length === 0) return null;
  return (
    <ol class="toolbar steps" aria-label="Transforms">
      {steps.map(({ title, detail, change, others, idle }, index) => (
        <li
          key={index}
          class={idle ? "caution" : undefined}
          title={[title, detail, ...others].join("\n")}
        >
          <span>{title}</span>
          {idle && <i>{detail.split("\n")[0]}</i>}
          {change && <b>{change}</b>}
          <button
            type="button"
            class="tool"
            aria-label={`Remove the step ${title}`}
            onClick={() => removeStep(overview, index)}
          >
            <Icon name="close" />
          </button>
        </li>
      ))}
    </ol>
  );
}

export function TransformMenu() {
  const prune = (event: Event, close: () => void) => {
    event.preventDefault();
    const below = Number(new FormData(event.currentTarget as HTMLFormElement).get("percent"));
    close();
    transform("prune", { below });
  };
  return (
    <PopupButton
      id="transform"
      title="Reshape the tree, in every view"
      label={
        <>
          <Icon name="filter" /> <span>Transform</span>
        </>
      }
    >
      {(close) => (
        <>
          <h3 class="menu-title">The selected row, wherever it occurs</h3>
          <Menu commands={FOR_SELECTION} onClose={close} />
          <h3 class="menu-title">The whole tree</h3>
          <Menu commands={FOR_EVERYTHING} onClose={close} />
          <form
            class="prune"
            title="Removes what is below this in every inclusive column of the table"
            onSubmit={(event) => prune(event, close)}
          >
            <label>
              Prune below{" "}
              <input
                type="number"
                name="percent"
                defaultValue={1}
                min={0}
                max={100}
                step="any"
                required
              />{" "}
              %
            </label>
            <button type="submit" class="tool link">
              Prune
            </button>
          </form>
        </>
      )}
    </PopupButton>
  );
}
