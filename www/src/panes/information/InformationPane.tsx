import { useLayoutEffect } from "preact/hooks";
import { useAnswer } from "../../page/hooks";
import { hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { KIND_NAMES } from "../../ui/details";

export function InformationPane({ opened: { core, overview }, screen }: ViewProps) {
  const facts = useAnswer(() => core.ask("information"), [screen]);
  useLayoutEffect(() => facts && hasDrawn("picture"), [facts]);
  if (!facts) return null;
  const all = (column: 0 | 1) => facts.kinds.reduce((sum, [, counts]) => sum + counts[column], 0);
  return (
    <div class="information">
      <h2>{overview.title}</h2>
      <Facts
        headings={["Nodes", "Whole tree", `From ${facts.selectionLabel} down`]}
        rows={[
          ...facts.kinds.map(([kind, counts]) => [KIND_NAMES[kind], ...counts]),
          ["All", all(0), all(1)],
          ["Incomplete", ...facts.incomplete],
          ["Depth", ...facts.depth],
        ]}
      />
      <Facts
        headings={["Input", "Title", "Format", "Contexts", "Threads"]}
        rows={facts.inputs.map(({ name, title, format, contexts, sources }) => [
          name,
          title,
          format,
          contexts,
          sources,
        ])}
      />
      <Facts
        headings={["Chosen ranks and threads", "Count"]}
        rows={facts.sources.map(([kinds, count]) => [kinds || "whole input", count])}
      />
      {facts.labels.length > 0 && (
        <div class="labels">
          <Facts headings={["Label", "Value"]} rows={facts.labels} />
        </div>
      )}
    </div>
  );
}

function Facts({ headings, rows }: { headings: string[]; rows: (string | number)[][] }) {
  const classOf = (column: number) =>
    typeof rows[0]?.[column] === "number" ? "number" : undefined;
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading, column) => (
            <th key={heading} class={classOf(column)}>
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row[0]}>
            {row.map((value, column) => (
              <td key={column} class={classOf(column)}>
                {value.toLocaleString("en")}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
