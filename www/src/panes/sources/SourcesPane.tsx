import { useMemo } from "preact/hooks";
import type { Grouping, Overview, Plot } from "../../../pkg/callscope";
import { useAnswer } from "../../page/hooks";
import { configure } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { counted } from "../../page/wording";
import { ScalingCurve, SourcePlot } from "./SourcePlot";

export function SourcesPane({ opened: { core, overview }, screen }: ViewProps) {
  const answer = useAnswer(() => Promise.all([core.ask("plot"), core.ask("curve")]), [screen]);
  const [fresh, curve = []] = answer ?? [];
  // The last plot stays, dimmed, until the next is read. Otherwise the controls below it would
  // jump.
  const last = useMemo<{ plot?: Plot }>(() => ({}), [overview]);
  const plot = fresh ?? last.plot;
  last.plot = plot;
  const { setup } = overview;
  return (
    <aside class="sources" aria-label="Sources">
      {curve.length > 1 && <ScalingCurve points={curve} />}
      <div class="source-plot" aria-busy={!fresh}>
        {plot && <h2 title={plot.title}>{plot.title}</h2>}
        {plot && <SourcePlot plot={plot} canSingleOut={overview.runCount === 1} />}
      </div>
      <label
        class="choice"
        title="A source with no cost at all in this metric would dilute the statistics"
      >
        <input
          type="checkbox"
          checked={setup.countsIdle}
          onChange={({ currentTarget }) => configure({ countsIdle: currentTarget.checked })}
        />
        Count idle ones too
        {plot && (
          <span class="fact-name">
            ({plot.population.toLocaleString("en")} of {plot.memberCount.toLocaleString("en")}{" "}
            count)
          </span>
        )}
      </label>
      <SourceChooser overview={overview} />
    </aside>
  );
}

function SourceChooser({
  overview: { setup, listedSources, listedCount },
}: {
  overview: Overview;
}) {
  const { excluded } = setup;
  const choose = (label: string, isChosen: boolean) =>
    configure(({ setup }) => {
      const others = setup.excluded.filter((other) => other !== label);
      return { excluded: isChosen ? others : [...others, label] };
    });
  return (
    <>
      <div class="source-choice">
        <input
          type="text"
          key={setup.sources}
          aria-label="Choose sources"
          placeholder="0-7, thread 0, stream"
          title="Ranks, ranges or text. Commas mean or, blanks mean and."
          defaultValue={setup.sources}
          onChange={({ currentTarget }) =>
            configure({ sources: currentTarget.value, excluded: [] })
          }
        />
        <select
          aria-label="Group sources"
          value={setup.grouping ?? ""}
          onChange={({ currentTarget }) =>
            configure({ grouping: (currentTarget.value || undefined) as Grouping | undefined })
          }
        >
          <option value="">Ungrouped</option>
          <option value="rank">By rank</option>
          <option value="node">By node</option>
        </select>
      </div>
      <div>
        {listedSources.map((label) => (
          <label class="choice" key={label}>
            <input
              type="checkbox"
              checked={!excluded.includes(label)}
              onChange={({ currentTarget }) => choose(label, currentTarget.checked)}
            />
            {label}
          </label>
        ))}
        {listedCount > listedSources.length && (
          <p class="fact-name">
            And {counted(listedCount - listedSources.length, "more source")}. Type above to narrow
            them.
          </p>
        )}
      </div>
    </>
  );
}
