/** `callscope site`: lists, renames and removes the experiments of a published site. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { MANIFEST_NAME, publishedWhen, writeSite } from "../src/host/manifest";
import { counted } from "../src/page/wording";
import { startCore } from "./built-page";
import {
  checkedName,
  described,
  type Experiment,
  experimentsIn,
  filesOf,
  listOf,
  siteCommand,
  sourcePaths,
} from "./experiments";
import { removeExperiment } from "./removal";
import { oneLine, oneOf, sizeInWords } from "./terminal";
import { changeSite } from "./work-folder";

const FORMS =
  "Use one of these:\n" +
  "  callscope site DIR list [--format text|json]\n" +
  "  callscope site DIR rename EXPERIMENT NAME\n" +
  "  callscope site DIR remove EXPERIMENT...";

export async function site(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { format: { type: "string" } },
  });
  const [folder, action = "list", ...words] = positionals;
  if (!folder) throw new Error(`Name a site's folder. ${FORMS}`);
  if (!existsSync(join(folder, MANIFEST_NAME))) {
    throw new Error(`${folder} is no published site: it has no ${MANIFEST_NAME}. ${FORMS}`);
  }
  const [first, second] = words;
  if (action === "list" && words.length === 0) {
    console.log(listing(folder, oneOf("--format", values.format, ["text", "json"])));
  } else if (values.format !== undefined) {
    throw new Error(`--format goes only with list. ${FORMS}`);
  } else if (
    action === "rename" &&
    first !== undefined &&
    second !== undefined &&
    words.length === 2
  ) {
    await rename(folder, first, checkedName(second));
  } else if (action === "remove" && words.length > 0) {
    await remove(folder, words);
  } else {
    throw new Error(FORMS);
  }
}

function listing(site: string, format: "text" | "json" = "text"): string {
  startCore();
  const rows = experimentsIn(site).map(({ id, folder, entry }) => {
    const files = filesOf(site, folder);
    const size = files?.reduce((sum, file) => sum + file.size, 0) ?? null;
    return { entry, id, folder, size, sourceFiles: files ? sourcePaths(files).length : null };
  });
  if (format === "json") {
    const experiments = rows.map(({ entry, ...row }) => ({ ...entry, ...row, listed: !!entry }));
    return JSON.stringify({ version: 1, experiments }, null, 2);
  }
  if (rows.length === 0) return "The site has no experiments.";
  const table = [
    ["ID", "PUBLISHED", "SIZE", "SOURCE CODE", "NAME"],
    ...rows.map(({ id, folder, entry, size, sourceFiles }) =>
      [
        id,
        entry ? publishedWhen(entry) : "not listed",
        size === null ? "?" : sizeInWords(size),
        sourceFiles === null ? "?" : sourceFiles === 0 ? "none" : counted(sourceFiles, "file"),
        entry?.name ?? folder,
      ].map(oneLine),
    ),
  ];
  const widths = table.reduce<number[]>(
    (most, row) => row.map((cell, column) => Math.max(cell.length, most[column] ?? 0)),
    [],
  );
  const padded = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  return table.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}

async function rename(site: string, word: string, name: string): Promise<void> {
  const experiment = find(site, word);
  const { folder } = experiment;
  await changeSite(site, (work) =>
    work.withLock((locked) => {
      const entries = listOf(site);
      if (!entries.some((entry) => entry.folder === folder)) {
        throw new Error(
          `${experiment.id} is not in the list, so it has no name. Publish it again.`,
        );
      }
      const renamed = entries.map((entry) =>
        entry.folder === folder ? { ...entry, name } : entry,
      );
      locked.write(MANIFEST_NAME, writeSite(renamed));
    }),
  );
  console.log(oneLine(`Renamed ${described(experiment)} to ${JSON.stringify(name)}.`));
}

async function remove(site: string, words: string[]): Promise<void> {
  // All are looked up first, so that a wrong word removes nothing.
  const chosen = new Map(words.map((word) => find(site, word)).map((one) => [one.folder, one]));
  await changeSite(site, (work) =>
    work.withLock((locked) => {
      for (const folder of chosen.keys()) removeExperiment(site, folder, locked);
    }),
  );
  for (const experiment of chosen.values())
    console.log(oneLine(`Removed ${described(experiment)}.`));
  console.log("A host keeps its copy until you update it, and git keeps it in its history.");
}

/** `word` is an experiment's id, its folder, or a name that it alone has. */
function find(site: string, word: string): Experiment {
  const all = experimentsIn(site);
  const byId = all.filter(({ id, folder }) => [id, folder, `${folder}/`].includes(word));
  const matches = byId.length > 0 ? byId : all.filter(({ entry }) => entry?.name === word);
  const [only, other] = matches;
  if (only && !other) return only;
  if (!only) {
    throw new Error(
      `The site has no experiment "${word}". See them with: ${siteCommand(site, "list")}`,
    );
  }
  const choices = matches.map(({ id, folder }) => (id === word ? folder : id)).join(", ");
  throw new Error(`"${word}" fits ${matches.length} experiments. Give one of ${choices}.`);
}
