/** Plots of the selected row's cost over the sources, and over the runs of a scaling study. */

import { useState } from "preact/hooks";
import type { Bar, CurvePoint, Plot, PlotKind } from "../../../pkg/callscope";
import { configure } from "../../page/opening";
import { act } from "../../page/store";

const KINDS: Record<PlotKind, string> = {
  bySource: "In order",
  sorted: "Sorted",
  histogram: "Histogram",
};
const [WIDTH, HEIGHT] = [300, 84];

interface PlotProps {
  plot: Plot;
  kind: PlotKind;
  /** Whether a click on a source compares it with the rest. */
  canSingleOut: boolean;
}

export function SourcePlot({ plot, kind, canSingleOut }: PlotProps) {
  const [pointed, setPointed] = useState<number>();
  const bars = plot[kind];
  const step = WIDTH / Math.max(bars.length, 1);
  const indexAt = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.floor(((clientX - left) / width) * bars.length);
  };
  const choose = (bar: Bar | undefined) =>
    canSingleOut && bar?.source && configure({ singledOut: bar.source });
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) setPointed(Math.min(Math.max((pointed ?? -1) + by, 0), bars.length - 1));
  };
  const outline = (height: (bar: Bar) => number, only?: number) =>
    bars
      .map((bar, i) =>
        (only ?? i) === i
          ? `M${i * step} ${HEIGHT}v${-HEIGHT * height(bar)}h${step > 4 ? step - 1 : step}V${HEIGHT}z`
          : "",
      )
      .join("");
  const hint =
    canSingleOut && kind !== "histogram"
      ? `Click a ${plot.noun.slice(0, -1)} to compare it with the rest`
      : "";
  if (bars.length === 0) return <Statistics plot={plot} />;
  return (
    <>
      <span class="segments">
        {Object.entries(KINDS).map(([key, label]) => (
          <button
            type="button"
            class="tool"
            key={key}
            aria-pressed={key === kind}
            onClick={() => act({ type: "plotKind", kind: key as PlotKind })}
          >
            {label}
          </button>
        ))}
      </span>
      <button
        type="button"
        class="plot"
        aria-label={`Plot of ${plot.title}. Arrow keys move between its bars.`}
        onPointerMove={(event) => setPointed(indexAt(event))}
        onPointerLeave={() => setPointed(undefined)}
        onClick={(event) => choose(bars[event.detail > 0 ? indexAt(event) : (pointed ?? -1)])}
        onKeyDown={onKeyDown}
      >
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          <path class="plot-high" d={outline((bar) => bar.high)} />
          <path class="plot-high" d={outline((bar) => bar.low)} />
          <path class="plot-pointed" d={outline((bar) => bar.high, pointed ?? -1)} />
          {kind !== "histogram" && (
            <path class="plot-ideal" d={`M0 ${HEIGHT * (1 - plot.mean)}H${WIDTH}`} />
          )}
        </svg>
      </button>
      <p class="plot-text" aria-live="polite">
        {bars[pointed ?? -1]?.text ?? hint}
      </p>
      <Statistics plot={plot} />
    </>
  );
}

function Statistics({ plot }: { plot: Plot }) {
  return (
    <>
      <dl class="statistics">
        {plot.statistics.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value || "–"}</dd>
          </div>
        ))}
      </dl>
      {plot.caveat && <p class="caution">{plot.caveat}</p>}
    </>
  );
}

export function ScalingCurve({ points }: { points: CurvePoint[] }) {
  const logs = points.map(({ ranks }) => Math.log(ranks));
  const [least, most] = [Math.min(...logs), Math.max(...logs)];
  const x = ({ ranks }: CurvePoint) =>
    16 + ((WIDTH - 32) * (Math.log(ranks) - least)) / (most - least || 1);
  const y = (share: number) => 6 + (HEIGHT - 24) * (1 - share);
  const line = (key: "actual" | "ideal") =>
    `M${points.map((point) => `${x(point)} ${y(point[key])}`).join("L")}`;
  return (
    <>
      <h2>Cost on the average {points[0]?.noun.slice(0, -1)}, and the ideal (dashed)</h2>
      <svg
        class="curve"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={points.map(({ text }) => text).join(". ")}
      >
        <path class="plot-axis" d={`M0 ${y(0)}H${WIDTH}`} />
        <path class="plot-ideal" d={line("ideal")} />
        <path class="plot-line" d={line("actual")} />
        {points.map((point) => (
          <g key={point.text}>
            <title>{point.text}</title>
            <circle class="plot-pointed" cx={x(point)} cy={y(point.actual)} r={3.5} />
            <text x={x(point)} y={HEIGHT - 4}>
              {point.ranks}
            </text>
          </g>
        ))}
      </svg>
      <p class="plot-text" title={points.at(-1)?.text}>
        {points.at(-1)?.text.replace(/^.*: /, `At ${points.at(-1)?.ranks} ${points[0]?.noun}: `)}
      </p>
    </>
  );
}
