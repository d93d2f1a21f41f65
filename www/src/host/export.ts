/** Writes what a session shows, for the page and for the command. */

import type { ExportFormat, ReportOptions, Session } from "../../pkg/callscope";
import { flameSvg } from "../panes/flame/svg";

export type Format = ExportFormat | "svg";

export const FORMATS: Record<Format, { label: string; ending: string }> = {
  svg: { label: "Flame graph (SVG)", ending: "svg" },
  csv: { label: "Table (CSV)", ending: "csv" },
  dot: { label: "Call graph (DOT)", ending: "dot" },
  xml: { label: "HPCToolkit experiment.xml", ending: "xml" },
  pprof: { label: "pprof", ending: "pb.gz" },
  speedscope: { label: "speedscope", ending: "speedscope.json" },
  folded: { label: "Folded stacks", ending: "folded" },
};

/** `finish` works until a session is idle. Returns what had to be left out or rounded. */
export async function exportView(
  session: Session,
  format: Format,
  options: Partial<ReportOptions>,
  finish: (session: Session) => Promise<void>,
  write: (bytes: Uint8Array) => void,
): Promise<string[]> {
  session.prepareExport(format === "svg" ? "dot" : format, options);
  await finish(session);
  if (format !== "svg") return session.export(format, write);
  // Unlike one that reports, a fresh session reads the sources that the colours need.
  const drawing = session.fork();
  try {
    await finish(drawing);
    const { svg, notices } = flameSvg(drawing);
    write(new TextEncoder().encode(svg));
    return notices;
  } finally {
    drawing.free();
  }
}
