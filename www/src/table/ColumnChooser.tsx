import { useState } from "preact/hooks";
import type { Side } from "../../pkg/callscope";
import type { PaneProps } from "../chrome/Workspace";
import { act } from "../page/store";
import { counted } from "../page/wording";
import { SIDE_NAMES } from "./Heading";

const SIDES: Side[] = ["inclusive", "exclusive"];

export function ColumnChooser({ opened, screen }: PaneProps) {
  const [filter, setFilter] = useState("");
  const [showsEmpty, setShowsEmpty] = useState(false);
  const { metrics } = opened.overview;
  const isShown = (metric: string, side?: Side) =>
    screen.columns.some(({ key }) => key.metric === metric && key.side === (side ?? key.side));
  const listed = metrics.filter(
    ({ name, hasValues }) =>
      (hasValues || showsEmpty || isShown(name)) &&
      name.toLowerCase().includes(filter.toLowerCase()),
  );
  const emptyCount = metrics.filter(({ hasValues }) => !hasValues).length;
  return (
    <div class="chooser">
      <input
        type="search"
        aria-label="Find a metric"
        placeholder="Find a metric"
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      <div class="chooser-list">
        <table>
          <thead>
            <tr>
              <th>Metric</th>
              <th>Total</th>
              {SIDES.map((side) => (
                <th key={side}>{SIDE_NAMES[side]}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {listed.map(({ name, total }) => (
              <tr key={name}>
                <td>{name}</td>
                <td>{total}</td>
                {SIDES.map((side) => (
                  <td key={side}>
                    <Checkbox
                      label={`${name} ${side}`}
                      checked={isShown(name, side)}
                      onChange={(shown) =>
                        act({ type: "showColumns", columns: [{ metric: name, side }], shown })
                      }
                    />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {emptyCount > 0 && (
        <label>
          <input type="checkbox" checked={showsEmpty} onChange={() => setShowsEmpty(!showsEmpty)} />
          Also list {counted(emptyCount, "metric")} without values
        </label>
      )}
    </div>
  );
}

function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}) {
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={checked}
      onChange={({ currentTarget }) => onChange(currentTarget.checked)}
    />
  );
}
