/** The formats that the page exports. */

import type { ExportFormat } from "../../pkg/callscope";

export const FORMATS: Record<ExportFormat, { label: string; ending: string }> = {
  svg: { label: "Flame graph (SVG)", ending: "svg" },
  csv: { label: "Table (CSV)", ending: "csv" },
  "per-source": { label: "Table for each rank (CSV)", ending: "per-source.csv" },
  dot: { label: "Call graph (DOT)", ending: "dot" },
  hpctoolkit: { label: "HPCToolkit database (tar)", ending: "database.tar" },
  xml: { label: "HPCToolkit experiment.xml", ending: "xml" },
  hatchet: { label: "Database for Hatchet (tar)", ending: "tar" },
  pprof: { label: "pprof", ending: "pb.gz" },
  speedscope: { label: "speedscope", ending: "speedscope.json" },
  folded: { label: "Folded stacks", ending: "folded" },
};
