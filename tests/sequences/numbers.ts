/** Compares what the command prints with the numbers in the table. */

import type { Cell, ColumnKey } from "../../www/pkg/callscope";
import type { Shown } from "./viewer";

/** `--stats` prints these, of the inclusive side. */
const REPORTED_STATISTICS = ["n", "mean", "min", "max", "stddev"];
/** Depth, kind, name, file, line, call line and module come before the values. */
const CSV_NAME_FIELDS = 7;

function reportedStatistic({ side, measure }: ColumnKey): string | undefined {
  const name = typeof measure === "object" && side === "inclusive" ? measure.of : "";
  return REPORTED_STATISTICS.includes(name) ? name : undefined;
}

export function needsStatistics({ screen }: Shown): boolean {
  return screen.columns.some(({ key }) => reportedStatistic(key));
}

/** A cell's exact value has 13 digits. JSON has `null` for all that is not finite. */
function agrees(cell: Cell, printed: number | null): boolean {
  const shown = Number.parseFloat(cell.exact);
  if (cell.pending) return false;
  if (printed === null || Number.isNaN(printed)) return Number.isNaN(shown);
  return Math.abs(shown - printed) <= 1e-12 * Math.abs(printed);
}

/** For the output of `report --format json --state`. */
export function* reportDifferences(shown: Shown, json: string): Generator<string> {
  const [{ screen, overview }, { rows }] = [shown, JSON.parse(json)];
  if (rows.length !== screen.lineCount) {
    return yield `the table has ${screen.lineCount} rows, and the report ${rows.length}`;
  }
  for (const [index, line] of shown.lines.entries()) {
    const row = rows[shown.firstLine + index];
    // The table leaves out the folders of files and modules.
    if (row.depth !== line.depth || row.kind !== line.kind || !row.name.endsWith(line.name)) {
      yield `row ${index} is ${line.name} in the table, and ${row.name} in the report`;
    }
    for (const [column, { key }] of screen.columns.entries()) {
      const [value, statistic] = [row.values[key.metric], reportedStatistic(key)];
      // The report has no other measures. `csvDifferences` covers those.
      if (key.measure && !statistic) continue;
      // The report leaves out a metric that has no values at all.
      if (!value && !overview.metrics.find(({ name }) => name === key.metric)?.hasValues) continue;
      const printed = statistic ? value?.stats?.[statistic] : value?.[key.side];
      if (printed === undefined || !agrees(line.cells[column], printed)) {
        yield mismatch(line.name, key, line.cells[column], printed);
      }
    }
  }
}

/** For the output of `export --to csv --state`, which has the very columns of the table. */
export function* csvDifferences({ screen, lines, firstLine }: Shown, csv: string) {
  const records = csv
    .replace(/"[^"]*"/g, "")
    .split("\n")
    .slice(1, -1);
  if (records.length !== screen.lineCount) {
    return yield `the table has ${screen.lineCount} rows, and the CSV ${records.length}`;
  }
  for (const [index, line] of lines.entries()) {
    const fields = records[firstLine + index].split(",").slice(CSV_NAME_FIELDS);
    for (const [column, { key }] of screen.columns.entries()) {
      const field = fields[column];
      if (field === undefined || !agrees(line.cells[column], Number.parseFloat(field))) {
        yield mismatch(line.name, key, line.cells[column], field);
      }
    }
  }
}

function mismatch(row: string, key: ColumnKey, cell: Cell, printed: unknown): string {
  return `${row}, ${JSON.stringify(key)}: the table has ${cell.exact}, and the output ${printed}`;
}
