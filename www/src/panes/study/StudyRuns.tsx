import type { StudyPicture, StudyRun } from "../../../pkg/callscope";

/** The choosers have all labels. */
const MOST_LABELS = 3;
/** The columns in which a repeat's plotted value may stand. */
const PLOTTED = {
  cost: ["Mean", "Value"],
  costPerRank: ["Per rank"],
  speedUp: ["Speed-up"],
  efficiency: ["Efficiency"],
};

/** Each configuration with its figures, and below it its repeats. */
export function StudyRuns({ picture: { study, plot } }: { picture: StudyPicture }) {
  const { headings } = plot;
  const isNew = (label: string) => label !== "ranks" || !headings.includes("Ranks");
  const labels = study.labels.filter(isNew).slice(0, MOST_LABELS);
  const runsOf = study.configurations.map((): number[] => []);
  const leftOut: number[] = [];
  for (const [position, { configuration }] of study.runs.entries())
    (runsOf[configuration ?? -1] ?? leftOut).push(position);
  const row = (position: number, name: string | undefined, cells: string[]) => {
    const run = study.runs[position] as StudyRun;
    return (
      <tr key={run.id} class={name ? undefined : "repeat"}>
        <th scope="row">
          <button type="button" data-run={position} title={run.name}>
            {name ?? plot.names[position]}
          </button>
          {run.outlier && <span class="badge caution">outlier</span>}
          {run.configuration === undefined && <span class="badge">left out</span>}
        </th>
        {cells.map((cell, column) => (
          <td key={column} class="number">
            {cell}
          </td>
        ))}
        {labels.map((label) => {
          const value = run.labels[study.labels.indexOf(label)];
          return (
            <td key={label} title={value}>
              {value}
            </td>
          );
        })}
      </tr>
    );
  };
  const plotted = PLOTTED[plot.settings.y ?? "cost"];
  const repeat = (position: number) => {
    const text = plot.dots[position]?.text ?? "";
    return row(
      position,
      undefined,
      headings.map((own) => (plotted.includes(own) ? text : "")),
    );
  };
  return (
    <section class="study-runs" aria-label="Runs">
      <table>
        <thead>
          <tr>
            {["Run", ...headings, ...labels].map((heading, column) => (
              <th key={column} class={column > 0 && column <= headings.length ? "number" : ""}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {study.configurations.flatMap(({ id, name }, position) => {
            const [runs = [], cells = []] = [runsOf[position], plot.cells[position]];
            if (runs.length === 1) return runs.map((only) => row(only, name, cells));
            return [
              <tr key={`mean of ${id}`}>
                <th scope="row" title={name}>
                  {name}
                </th>
                {cells.map((cell, column) => (
                  <td key={column} class="number">
                    {cell}
                  </td>
                ))}
              </tr>,
              ...runs.map(repeat),
            ];
          })}
          {leftOut.map(repeat)}
        </tbody>
      </table>
    </section>
  );
}
