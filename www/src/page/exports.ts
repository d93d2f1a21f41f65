import type { ExportFormat } from "../../pkg/callscope";
import { FORMATS } from "../host/export";
import type { Command } from "./command";
import { download } from "./download";
import { fail, opened, say } from "./store";

export async function exportAs(format: ExportFormat): Promise<void> {
  if (!opened.value) return;
  const { core, overview } = opened.value;
  const { content, notices } = await core.call("export", format);
  download(content, overview.title, FORMATS[format].ending);
  if (notices.length > 0) say(notices.join(" "));
}

export const EXPORTS = (Object.keys(FORMATS) as ExportFormat[]).map(
  (format): Command => ({
    label: FORMATS[format].label,
    keys: [],
    group: "General",
    run: () => exportAs(format).catch(fail),
  }),
);
