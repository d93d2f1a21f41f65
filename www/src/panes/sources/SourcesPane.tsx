import { useMemo } from "preact/hooks";
import type { Plot } from "../../../pkg/callscope";
import { useAnswer } from "../../page/hooks";
import { configure } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { sourcesTitle } from "../../page/wording";
import { SourceChooser } from "./SourceChooser";
import { ScalingCurve, SourcePlot } from "./SourcePlot";

export function SourcesPane({ opened: { core, overview }, screen }: ViewProps) {
  const answer = useAnswer(
    () => Promise.all([screen.generation, core.ask("plot"), core.ask("curve")]),
    [screen],
  );
  const [, fresh, curve = []] = answer?.[0] === screen.generation ? answer : [];
  // The last plot of the same costs stays, dimmed, until the next is read. Otherwise the controls
  // below it would jump.
  const last = useMemo<{ plot?: Plot }>(() => ({}), [screen.generation]);
  const plot = screen.hasPlot ? (fresh ?? last.plot) : undefined;
  last.plot = plot;
  const { setup } = overview;
  return (
    <aside class="sources" aria-label={sourcesTitle(overview)}>
      {curve.length > 1 && <ScalingCurve points={curve} />}
      <div class="source-plot" aria-busy={screen.hasPlot && !fresh}>
        {plot && <h2 title={plot.title}>{plot.title}</h2>}
        {plot && (
          <SourcePlot
            plot={plot}
            kind={screen.plotKind}
            canSingleOut={overview.runCount === 1 && !setup.study}
          />
        )}
      </div>
      <label
        class="choice"
        title="A rank or thread with no cost at all in this metric would dilute the statistics"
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
            {plot.noun} count)
          </span>
        )}
      </label>
      <SourceChooser overview={overview} />
    </aside>
  );
}
