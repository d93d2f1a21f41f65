/** The choosers of a study: how runs are grouped, which count, and what the axes show. */

import type {
  Overview,
  Patch,
  Quantity,
  StudyPicture,
  StudyPlot,
  StudySettings,
} from "../../../pkg/callscope";
import { changeStudy, configure } from "../../page/opening";
import { act } from "../../page/store";

const QUANTITIES: Record<Quantity, string> = {
  cost: "Cost",
  costPerRank: "Cost per rank",
  speedUp: "Speed-up",
  efficiency: "Efficiency",
};

interface ChooserProps {
  label: string;
  value: string;
  /** Each has its value and its text. */
  options: string[][];
  onChoose(value: string): void;
}

function Chooser({ label, value, options, onChoose }: ChooserProps) {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => onChoose(currentTarget.value)}
    >
      {options.map(([own, text = own]) => (
        <option key={own} value={own}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Switch({ label, isOn, onFlip }: { label: string; isOn?: boolean; onFlip(): void }) {
  return (
    <button type="button" class="tool" aria-pressed={!!isOn} onClick={onFlip}>
      {label}
    </button>
  );
}

export function StudyChoosers({
  overview: { setup },
  picture,
}: {
  overview: Overview;
  picture?: StudyPicture;
}) {
  const { groupBy = [], model, predict } = setup.study ?? {};
  const { choices = [], numeric = [] } = picture?.plot ?? {};
  const group = (labels: string[]) => changeStudy({ groupBy: labels });
  return (
    <div class="study-tools">
      {groupBy.map((label) => (
        <button
          type="button"
          class="tool"
          key={label}
          aria-pressed
          title={`Don't group by ${label}`}
          onClick={() => group(groupBy.filter((other) => other !== label))}
        >
          By {label} ×
        </button>
      ))}
      <Chooser
        label="Group by"
        value=""
        options={[
          ["", groupBy[0] ? "And by…" : "Group by…"],
          ...choices.filter((own) => !groupBy.includes(own)).map((own) => [own]),
        ]}
        onChoose={(label) => group([...groupBy, label])}
      />
      <input
        type="text"
        key={`${setup.where}`}
        aria-label="Only runs where"
        list="study-conditions"
        placeholder="Only where label=value"
        defaultValue={setup.where?.join(", ")}
        onChange={({ currentTarget }) =>
          configure({
            where: currentTarget.value.split(/\s*,\s*(?=[^,]*=)/).filter((own) => own.trim()),
          })
        }
      />
      <datalist id="study-conditions">
        {picture?.plot.conditions.map((own) => (
          <option key={own} value={own} />
        ))}
      </datalist>
      {(model || numeric.length > 0) && (
        <Chooser
          label="Model over"
          value={model ?? ""}
          options={[
            ["", "No model"],
            ...[...new Set([...numeric, ...(model ? [model] : [])])].map((own) => [
              own,
              `Model over ${own}`,
            ]),
          ]}
          onChoose={(label) => changeStudy({ model: label || null })}
        />
      )}
      {model && (
        <label>
          Predict at{" "}
          <input
            type="number"
            min={0}
            step="any"
            key={predict}
            defaultValue={predict}
            placeholder={`${picture?.study.model?.x ?? ""}`}
            onChange={({ currentTarget: { value } }) =>
              changeStudy({ predict: value ? Number(value) : null })
            }
          />
        </label>
      )}
    </div>
  );
}

export function AxisChoosers({
  plot: { settings, choices, quantities, categories },
}: {
  plot: StudyPlot;
}) {
  const change = (patch: Patch<StudySettings>) => act({ type: "patchStudy", patch });
  const labels = [...new Set([...choices, ...(settings.x ? [settings.x] : [])])];
  return (
    <>
      <Chooser
        label="Y axis"
        value={settings.y ?? ""}
        options={quantities.map((own) => [own, QUANTITIES[own]])}
        onChoose={(y) => change({ y: y as Quantity })}
      />
      <Switch label="Log y" isOn={settings.logY} onFlip={() => change({ logY: "flip" })} />
      <Chooser
        label="X axis"
        value={settings.x ?? ""}
        options={[["", "over the runs"], ...labels.map((own) => [own, `over ${own}`])]}
        onChoose={(x) => change({ x })}
      />
      {!categories && (
        <Switch
          label="Log x"
          isOn={settings.logX}
          onFlip={() => change({ logX: !settings.logX })}
        />
      )}
    </>
  );
}
