/** A group of metrics as one bar, and the key to its colours. */

import type { Screen } from "../../../pkg/callscope";

/** Neighbouring parts differ in lightness too, so that colour-blind users can tell them apart. */
function colourOfPart(index: number): string {
  return `oklch(${[0.62, 0.8, 0.71][index % 3]} 0.13 ${(255 + 137.5 * index) % 360})`;
}

export function Stack({ shares }: { shares: number[] }) {
  let end = 0;
  const stops = shares.map((share, index) => {
    end += 100 * share;
    return `${colourOfPart(index)} 0 ${end.toFixed(1)}%`;
  });
  return (
    <span
      class="stack"
      style={{ background: `linear-gradient(to right, ${stops.join()}, var(--line) 0)` }}
    />
  );
}

export function StackLegend({ screen: { headings } }: { screen: Screen }) {
  const stacks = new Map(
    headings
      .filter(({ parts }) => parts.length > 0)
      .map(({ run, metric, parts }) => [`${run} ${metric}`, parts]),
  );
  return [...stacks].map(([title, parts]) => (
    <p class="stack-legend" key={title}>
      <b>{title}</b>
      {parts.map((part, index) => (
        <span key={part}>
          <i style={{ background: colourOfPart(index) }} /> {part}
        </span>
      ))}
    </p>
  ));
}
