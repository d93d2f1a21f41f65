import type { Command } from "../../page/command";
import { fieldEntry, titled } from "../../page/command";
import { configure } from "../../page/opening";
import { act } from "../../page/store";
import { savePicture } from "./png";
import { change, latestPicture, moveTo, scaled, settings, viewportOf } from "./viewport";

const showTrace = () => act({ type: "pane", pane: "trace" });

/** Where the trace isn't shown, a command shows it, so that the user sees what it would act on. */
function command(
  label: string,
  run: (picture: NonNullable<typeof latestPicture.value>) => unknown,
): Command {
  const whenShown = () => (latestPicture.value ? run(latestPicture.value) : showTrace());
  return { label, keys: [], group: "Trace", run: whenShown };
}

function profile(label: string, whileGpusIdle: boolean): Command {
  return command(label, ({ range: [from, to], ends: [first, last] }) =>
    configure({
      excerpt: { from, to, first, last, filter: settings().filter, whileGpusIdle },
      singledOut: null,
    }),
  );
}

function zoom(label: string, factor: number): Command {
  return command(label, (picture) => {
    const viewport = viewportOf(picture);
    moveTo({ ...viewport, range: scaled(viewport.range, factor) });
  });
}

export const TRACE_COMMANDS = {
  zoomIn: zoom("Zoom in", 0.5),
  zoomOut: zoom("Zoom out", 2),
  whole: command("Show the whole trace", () => change({ range: undefined, lanes: undefined })),
  profile: profile("Compute the tables and graphs from the times and lines in the picture", false),
  gpusIdle: profile("Compute what the CPUs in the picture did while their GPUs were idle", true),
  save: command("Save the trace's picture as PNG", savePicture),
};

export function paletteEntries(): Command[] {
  return titled("Trace", [
    ...Object.values(TRACE_COMMANDS),
    fieldEntry("Set the depth", showTrace, ".trace-depth"),
    fieldEntry("Choose lines", showTrace, ".trace-filter"),
  ]);
}
