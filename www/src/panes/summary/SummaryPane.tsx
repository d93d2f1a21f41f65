/** Where the allocation went: the categories, POP's efficiencies, and the map of ranks. */

import { useLayoutEffect, useRef } from "preact/hooks";
import type { SummaryPicture, SummaryView } from "../../../pkg/callscope";
import { useAnswer } from "../../page/hooks";
import { configure, hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { CategoryBar, RunSummary } from "../../ui/CategoryBar";
import { TryAgain } from "../../ui/messages";
import { RankMap } from "./RankMap";

/** The efficiencies of the runs and of the selected row, side by side. */
function Efficiencies({ columns }: { columns: SummaryView[] }) {
  const all = new Map(columns.flatMap(({ factors }) => factors.map((own) => [own.id, own])));
  const rows = [...all.values()].sort((a, b) => a.id - b.id);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: many runs scroll sideways, also by key
    <section class="efficiencies" aria-label="Efficiencies" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <td />
            {columns.map(({ name, shares, facts }, column) => (
              <th key={column} title={`${name}\n${facts.join(", ")}`}>
                {name}
                {columns.length > 1 && <CategoryBar shares={shares} />}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ id, title, nested }) => (
            <tr key={id} class={nested ? "factor" : undefined}>
              <th scope="row">{title}</th>
              {columns.map(({ factors }, column) => {
                const own = factors.find((factor) => factor.id === id);
                return (
                  <td key={column} style={{ "--share": `${100 * (own?.value ?? 0)}%` }}>
                    {own?.text}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function SummaryPane({ opened: { core, overview }, screen }: ViewProps) {
  const latest = useAnswer(() => core.ask("summary"), [screen]);
  // The last numbers stay, dimmed, until the next are read. Otherwise the pane would flicker.
  const kept = useRef<SummaryPicture>(undefined);
  if (latest && (!latest.isBusy || !kept.current?.runs.length)) kept.current = latest;
  useLayoutEffect(() => void (latest && hasDrawn("picture")), [latest]);
  const { runs = [], leading = 0, row, map, failure, generation = 0 } = kept.current ?? {};
  const [run, rules] = [runs[leading], overview.setup.categories?.join(", ")];
  const columns = row ? [...runs, row] : runs;
  return (
    <div class="summary-pane" aria-busy={latest?.isBusy ?? true}>
      <div class="summary-side">
        {failure && (
          <p class="caution">
            {failure} <TryAgain />
          </p>
        )}
        {!run && !failure && <p class="fact-name">Reading the ranks…</p>}
        {run && runs.length > 1 && <h2>{run.name}</h2>}
        {run && <RunSummary summary={run} />}
        {(columns.length > 1 || !!run?.factors.length) && <Efficiencies columns={columns} />}
      </div>
      {map && <RankMap map={map} generation={generation} overview={overview} />}
      <input
        type="text"
        class="category-rules"
        key={rules}
        aria-label="Your rules for categories"
        placeholder="Your rules: io=save_*, mpi=module:libucp*"
        defaultValue={rules}
        onChange={({ currentTarget: { value } }) =>
          configure({ categories: value.split(/\s*,\s*(?=\w+=|$)/).filter((own) => own.trim()) })
        }
      />
    </div>
  );
}
