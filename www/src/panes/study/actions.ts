/** What can be done with one run of a study. */

import type { StudyView } from "../../../pkg/callscope";
import { writeFragment } from "../../host/link";
import { idOf } from "../../host/manifest";
import { type Command, paletteEntry } from "../../page/command";
import { changeSetup, changeStudy, configure } from "../../page/opening";
import { act, type Opened } from "../../page/store";

/** The whole run lies beside its study, in a folder that `publish` has named. */
function addressOf(folder: string | undefined, [study, other]: string[]): string | undefined {
  const site = other === undefined && study?.match(/^(.*)data\/[\w-]+\/?$/)?.[1];
  const isPublished = folder !== undefined && idOf(folder) !== folder;
  return typeof site === "string" && isPublished ? `${site}${folder}/` : undefined;
}

export function runCommands({ overview, inputs }: Opened, study: StudyView, position: number) {
  const run = study.runs[position];
  if (!run) return [];
  const showFlame = () => act({ type: "pane", pane: "flame" });
  const address = addressOf(run.published, inputs.addresses);
  const commands: Command[] = [
    paletteEntry(`Open ${run.name}`, () => {
      if (address) location.hash = writeFragment({ addresses: [address], state: undefined });
      else changeSetup({ type: "openRun", run: run.id }).then(showFlame);
    }),
  ];
  const [before, own] = [-1, 0].map((by) => study.configurations[(run.configuration ?? -1) + by]);
  if (before && own) {
    const compare = async () => {
      await configure({ baseline: before.id });
      await act({ type: "compareRun", run: own.id });
      await showFlame();
    };
    commands.push(paletteEntry(`Compare ${own.name} with ${before.name}`, compare));
  }
  const others = (overview.setup.study?.leftOut ?? []).filter(
    (id) => ![`id:${run.id}`, run.name].includes(id),
  );
  if (!own) commands.push(paletteEntry("Count it again", () => changeStudy({ leftOut: others })));
  else if (own.repeats > 1)
    commands.push(
      paletteEntry("Leave it out", () => changeStudy({ leftOut: [...others, `id:${run.id}`] })),
    );
  return commands;
}
