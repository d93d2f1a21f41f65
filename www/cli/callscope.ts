#!/usr/bin/env node
/** The `callscope` command. It runs the same wasm as the page. */

import { version } from "../../package.json";
import { explainTrap, isTrap } from "../src/host/trap";
import { exportTo } from "./export";
import { findings } from "./findings";
import { open } from "./open";
import { publish } from "./publish";
import { report } from "./report";
import { site } from "./site";
import { warn } from "./terminal";

const USAGE = `Callscope opens and explains the calling-context profiles of parallel programs.
An INPUT is a folder of HPCToolkit or TAU; a file of perf script, pprof, speedscope, .cpuprofile,
callgrind, Caliper's json-split or folded stacks; or a folder or an archive of these.
Files may be compressed with gzip, bzip2, xz or zstd. The INPUT - is standard input.

Every command with an INPUT takes these:
  --compare                       Make each INPUT a run with its own columns, however many files it
                                  holds. In a lone INPUT, its subfolders or else its files are the runs
  --labels TEMPLATE               Take labels from paths, as in 'np{ranks}/rank{rank}.perf'
  --where LABEL=VALUE             Keep only these runs; may be repeated

callscope open [INPUT...]         Serve the page and the inputs on 127.0.0.1
  --port N                        Listen on this port; 0, the default, picks a free one
  --no-browser                    Only print the address

callscope publish INPUT... --out DIR
                                  Write a static site that opens the inputs, or add them to one
  --no-source                     Leave out the source files that a database holds
  --name NAME                     The experiment's name in the site's list
  --part-size SIZE                Split every file that is larger, as in 25MiB or 50MB

callscope site DIR list           List a site's experiments, with their ids
  --format text|json
callscope site DIR rename EXPERIMENT NAME
callscope site DIR remove EXPERIMENT...
                                  An EXPERIMENT is an id or a name. Removing deletes its files

callscope report INPUT...         Print the rows of a view
  --view top-down|bottom-up|flat|inlining
  --depth N                       Stop N levels below the root
  --format text|json|csv
  --metric NAME                   The metric that sorts the rows and leads the hot path
  --hot-path                      Print only the rows of the hot path
  --stats                         Add statistics over the ranks and threads
  --scaling strong|weak           Add the scaling loss of the largest run against the smallest
  --derive 'NAME=FORMULA'         Add a derived metric; may be repeated
  --formulas FILE                 Add the formulas that the page has saved
  --hide GLOB                     Hide functions, and give their cost to their callers; may be repeated
  --query PATTERN                 Keep only the matches, with their callers and their subtrees
  --prune PERCENT                 Remove each subtree below this share of the total
  --state LINK                    Print the view of a link; without INPUT, of its hosted data

callscope findings INPUT...       Say where to look, and how far the data can be trusted
  --format text|json
  --fail-above PERCENT            Judge each run against the first; exit with 3 on a larger regression
  --gate total|any                What that looks at: the total, or also each finding (the default)
                                  It also takes --scaling, --metric, --hide and --state

callscope export INPUT... --to FORMAT --out FILE
                                  Write xml, hatchet, folded, pprof, speedscope, csv, svg or dot. It
                                  takes the flags of report. With --out -, it prints
  --whole-counts                  Scale folded counts to whole numbers, for speedscope and inferno
`;

const COMMANDS = new Map([
  ["open", open],
  ["publish", publish],
  ["site", site],
  ["report", report],
  ["export", exportTo],
  ["findings", findings],
]);

async function main([name, ...args]: string[]): Promise<void> {
  const command = COMMANDS.get(name ?? "");
  if ([name, ...args].some((arg) => arg === "--help" || arg === "-h") || name === "help") {
    process.stdout.write(USAGE);
  } else if (name === "--version") {
    console.log(version);
  } else if (command) {
    await command(args);
  } else {
    if (name !== undefined) warn(`There is no command "${name}".`);
    process.stderr.write(USAGE);
    process.exitCode = 2;
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  // Node's own range errors have a code, and are no traps.
  warn(isTrap(error) && !("code" in error) ? explainTrap(error.message) : error.message);
  process.exitCode = 1;
});
