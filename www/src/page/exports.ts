import type { ExportFormat } from "../../pkg/callscope";
import { FORMATS } from "../host/export";
import type { Command } from "./command";
import { download } from "./download";
import { failAnd, forgetFailure, opened, say } from "./store";

export async function exportAs(format: ExportFormat): Promise<void> {
  if (!opened.value) return;
  const { core, overview } = opened.value;
  forgetFailure();
  const written = await core.call("export", format).catch(failAnd(() => exportAs(format)));
  if (!written) return;
  download(written.content, overview.title, FORMATS[format].ending);
  if (written.notices.length > 0) say(written.notices.join(" "));
}

export const EXPORTS = (Object.keys(FORMATS) as ExportFormat[]).map(
  (format): Command => ({
    label: FORMATS[format].label,
    keys: [],
    group: "General",
    run: () => exportAs(format),
  }),
);
