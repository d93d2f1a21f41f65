// The benchmark: Callscope beside its peers, on synthetic workloads, in one run.
//
//   npm run bench -- [--no-peers] [--profile] [PART...]

import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { CACHE, ROOT, run } from "../scripts/run.mjs";
import { pythonEnvironment } from "../scripts/setup.mjs";
import { checkedInput, FORMATS, timePeer } from "./formats.mjs";
import { deriveMetrics } from "./formulas.mjs";
import { openHosted } from "./hosted.mjs";
import { commandSeconds, longRecording, printBeside } from "./native.mjs";
import { allRowsThere, openAndClose, openLocal, respond, servePage, zoomFlame } from "./page.mjs";
import { goPprof, hatchet, speedscope } from "./peers.mjs";
import { profileOpening } from "./profile.mjs";
import { explorePublished, FIRST_VIEW_MB } from "./published.mjs";
import { askQuestions } from "./questions.mjs";
import { siteSizes } from "./sizes.mjs";
import { mapRanks, plotRow, sortByImbalance } from "./sources.mjs";
import { median } from "./statistics.mjs";
import { compareModels, dashboardBytes, regroup, written } from "./studies.mjs";
import { emptyTabMiB, inFreshTab } from "./tab.mjs";
import { exploreTrace, hostedTraceBytes } from "./trace.mjs";
import { installed, timeCommand, timeFrames, timeReduction } from "./wheel.mjs";

const REPEATS = 3;
/** What a published database's first view may take at most, page included, from a host that gzips. */
const FIRST_VIEW_LIMIT_MB = 3;

const { values: flags, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: { "no-peers": { type: "boolean" }, profile: { type: "boolean" } },
});
const hasPeers = !flags["no-peers"];
const python = join(pythonEnvironment("bench", ["-r", "bench/requirements.txt"]), "python");
const address = await servePage();
const emptyTab = await emptyTabMiB();

/**
 * The preset's folder. It is generated once, outside the checkout.
 * @param {string} preset
 */
function workload(preset) {
  const folder = join(CACHE, "workloads", preset);
  if (!existsSync(join(folder, "expected.json"))) {
    run(python, [join(ROOT, "bench/workload/generate"), preset, folder]);
  }
  return folder;
}

/**
 * @template T
 * @param {() => Promise<T>} measure
 */
async function repeated(measure) {
  const results = [];
  for (let i = 0; i < REPEATS; i++) results.push(await measure());
  return results;
}

/** @param {string} input */
async function opening(input) {
  const runs = await repeated(() =>
    inFreshTab(async (page) => ({
      first: await openLocal(page, address, input),
      all: await allRowsThere(page),
    })),
  );
  return {
    seconds: median(runs.map(({ result }) => result.first)),
    untilAllRows: median(runs.map(({ result }) => result.all)),
    memory: median(runs.map(({ peakMiB }) => peakMiB)) - emptyTab,
  };
}

/**
 * @typedef {{ seconds: number, peakMiB?: number, isTab?: boolean }} Timing
 * @param {string} name
 * @param {string} input
 * @param {string} peerName
 * @param {() => Timing | Promise<Timing>} timePeer
 */
async function firstView(name, input, peerName, timePeer) {
  const { seconds, memory } = await opening(input);
  console.log(
    `${name}: first view in ${seconds.toFixed(2)} s, ${memory.toFixed(0)} MiB above an empty tab`,
  );
  if (flags.profile) {
    const { result } = await inFreshTab((page) => profileOpening(page, address, input));
    for (const [own, time] of result.slice(0, 25))
      console.log(`${time.toFixed(0).padStart(7)} ms  ${own}`);
  }
  if (!hasPeers) return;
  const peer = await timePeer();
  const ratio = (peer.seconds / seconds).toFixed(1);
  const peerMemory = peer.peakMiB
    ? `, ${(peer.peakMiB - (peer.isTab ? emptyTab : 0)).toFixed(0)} MiB`
    : "";
  console.log(
    `  ${ratio} times faster than ${peerName}: ${peer.seconds.toPrecision(3)} s${peerMemory}`,
  );
}

/** @param {import("./tab.mjs").Page} page */
async function interactions(page) {
  await openLocal(page, address, workload("v4-1m-x1024"));
  const [exclusive, closedRow] = [
    "[role=columnheader]:nth-child(3)",
    ".row[aria-expanded=false] .twisty",
  ];
  const times = new Map();
  /** @type {(name: string, selector: string, share?: number) => Promise<unknown>} */
  const time = async (name, selector, share) =>
    times.set(name, await respond(page, selector, { share }));
  times.set("flame graph: zoom", await zoomFlame(page));
  await time("to bottom-up", "#tab-bottom-up");
  await time("bottom-up: expand a row", closedRow);
  await time("bottom-up: sort", exclusive);
  await time("to flat", "#tab-flat");
  await time("flat: expand a row", closedRow);
  await time("to top-down", "#tab-top-down");
  await time("top-down: expand a row", closedRow);
  await page.click("#depth");
  await time("top-down: expand all", "[role=menuitem]:last-child");
  await time("all expanded: sort", "[role=columnheader]:nth-child(2)");
  await time("all expanded: scroll", "#table", 0.5);
  await time("all expanded: collapse a row", ".row:nth-child(n + 20)[aria-expanded=true] .twisty");
  return times;
}

/**
 * Also returns the peak memory.
 * @param {(page: import("./tab.mjs").Page) => Promise<Map<string, number>>} measure
 */
async function steps(measure) {
  const runs = await repeated(() => inFreshTab(measure));
  for (const name of runs[0]?.result.keys() ?? []) {
    const time = median(runs.map(({ result }) => result.get(name) ?? Number.NaN));
    console.log(`v4-1m-x1024, ${name}: ${time.toFixed(0)} ms`);
  }
  return median(runs.map(({ peakMiB }) => peakMiB));
}

/** @type {Record<string, () => Promise<unknown>>} */
const PARTS = {
  async size() {
    for (const [name, { raw, gzipped }] of Object.entries(siteSizes())) {
      console.log(
        `${name}: ${(raw / 1e3).toFixed(0)} KB, ${(gzipped / 1e3).toFixed(0)} KB gzipped`,
      );
    }
  },
  async folded() {
    const file = join(workload("folded-1m"), "profile.folded");
    await firstView("folded-1m", file, "speedscope", () => speedscope(file));
  },
  async pprof() {
    const file = join(workload("pprof-1m"), "profile.pb.gz");
    await firstView("pprof-1m", file, "speedscope", () => speedscope(file));
    const folder = join(workload("merge-256"), "pprof");
    await firstView("merge-256, pprof", folder, "go tool pprof", () => goPprof(folder));
  },
  async xml() {
    const folder = workload("xml-1m");
    await firstView("xml-1m", folder, "Hatchet", () => hatchet(python, folder));
  },
  async v4() {
    const folder = workload("v4-1m-x1024");
    await firstView("v4-1m-x1024", folder, "Hatchet", () => hatchet(python, folder));
  },
  ...Object.fromEntries(
    /** @type {import("./formats.mjs").Format[]} */ (Object.keys(FORMATS)).map((format) => [
      format,
      async () => {
        const [{ title, peer }, input] = [FORMATS[format], checkedInput(format)];
        await firstView(title, input, peer, () => timePeer(format, input));
      },
    ]),
  ),
  async models() {
    for (const command of [installed(python), join(ROOT, "bin/callscope.js")]) {
      console.log(`Models by ${command}`);
      compareModels(command, hasPeers);
    }
  },
  async regroup() {
    const { result, peakMiB } = await inFreshTab((page) => regroup(page, address));
    for (const [name, time] of result) console.log(`1,000 runs, ${name}: ${time.toFixed(0)} ms`);
    const opened = await inFreshTab((page) => openLocal(page, address, written("many-runs").runs));
    const [first, all] = [opened.peakMiB, peakMiB].map((own) => (own - emptyTab).toFixed(0));
    console.log(`  ${first} MiB above an empty tab to open them, and ${all} MiB with all steps`);
  },
  async dashboard() {
    const { result } = await inFreshTab(dashboardBytes);
    console.log(`500 runs of a published study: first view after ${(result / 1e6).toFixed(2)} MB`);
  },
  async pool() {
    const folder = join(workload("merge-256"), "folded");
    const concatenated = join(CACHE, "workloads/merge-256.folded");
    await firstView("merge-256", folder, "speedscope", () => {
      writeFileSync(concatenated, "");
      for (const name of readdirSync(folder))
        appendFileSync(concatenated, readFileSync(join(folder, name)));
      return speedscope(concatenated);
    });
  },
  async sources() {
    const plots = await repeated(() =>
      inFreshTab((page) => plotRow(page, address, workload("v4-1m-x1024"))),
    );
    console.log(
      `v4-1m-x1024, plot of a row: ${median(plots.map(({ result }) => result)).toFixed(0)} ms`,
    );
    const folder = workload("v4-100k-x64");
    const sorts = await repeated(() =>
      inFreshTab((page) => sortByImbalance(page, address, folder)),
    );
    const seconds = median(sorts.map(({ result }) => result));
    console.log(`v4-100k-x64: open, and take statistics of every row: ${seconds.toFixed(2)} s`);
    if (!hasPeers) return;
    const peer = hatchet(python, folder, "--per-profile").seconds;
    console.log(
      `  ${(peer / seconds).toFixed(1)} times faster than Hatchet reads every profile: ${peer.toFixed(1)} s`,
    );
  },
  async map() {
    const runs = await repeated(() =>
      inFreshTab((page) => mapRanks(page, address, workload("v4-1k-x100k"))),
    );
    console.log(
      `v4-1k-x100k, the map of ranks: ${median(runs.map(({ result }) => result)).toFixed(2)} s`,
    );
  },
  async hosted() {
    const runs = await repeated(() =>
      inFreshTab((page) =>
        openHosted(page, workload("v4-100k-x64"), () =>
          page
            .getByText(/to gain|Nothing stands out/)
            .first()
            .waitFor(),
        ),
      ),
    );
    const of = (/** @type {keyof Awaited<ReturnType<typeof openHosted>>} */ key) =>
      median(runs.map(({ result }) => result[key]));
    console.log(
      `hosted v4-100k-x64: ${(of("dataBytes") / 1e6).toFixed(1)} MB in ${of("roundTrips")} round trips, ${of("seconds").toFixed(2)} s`,
    );
    console.log(`  ${of("laterRequests")} more requests until the findings, sparklines included`);
    console.log(
      `page and wasm before the first view: ${(of("pageBytes") / 1e3).toFixed(0)} KB gzipped`,
    );
  },
  async published() {
    const [site, folder] = [join(CACHE, "workloads/site"), workload("v4-1m-x1024")];
    rmSync(site, { recursive: true, force: true });
    run("node", [join(ROOT, "bin/callscope.js"), "publish", folder, "--out", site]);
    const data = join(site, "data", readdirSync(join(site, "data"))[0] ?? "");
    const runs = await repeated(() => inFreshTab((page) => explorePublished(page, data)));
    rmSync(site, { recursive: true });
    for (const name of runs[0]?.result.keys() ?? []) {
      console.log(
        `published v4-1m-x1024, ${name}: ${median(runs.map(({ result }) => result.get(name) ?? Number.NaN)).toFixed(2)}`,
      );
    }
    if (!runs.every(({ result }) => Number(result.get(FIRST_VIEW_MB)) <= FIRST_VIEW_LIMIT_MB)) {
      console.error(`The published first view takes more than its ${FIRST_VIEW_LIMIT_MB} MB.`);
      process.exitCode = 1;
    }
  },
  async growth() {
    const [few, many] = [
      join(workload("merge-256"), "folded"),
      join(CACHE, "workloads/merge-2560"),
    ];
    rmSync(many, { recursive: true, force: true });
    mkdirSync(many);
    // With a number of their own in the name, the copies would be the ranks of 256 runs to compare.
    for (const name of readdirSync(few))
      for (let copy = 0; copy < 10; copy++)
        linkSync(join(few, name), join(many, name.replace("run-", `run-${copy}`)));
    const [small = "", large = ""] = ["folded-1m", "folded-10m"].map((name) =>
      join(workload(name), "profile.folded"),
    );
    for (const [name, ...inputs] of [
      ["folded-10m", small, large],
      ["v4-10m-x8", workload("v4-1m-x8"), workload("v4-10m-x8")],
      ["merge-2560", few, many],
    ]) {
      const [one, ten] = [await opening(inputs[0] ?? ""), await opening(inputs[1] ?? "")];
      console.log(
        `${name}: first view in ${ten.seconds.toFixed(1)} s. All rows in ${ten.untilAllRows.toFixed(1)} s and ${ten.memory.toFixed(0)} MiB, ${(ten.untilAllRows / one.untilAllRows).toFixed(1)} and ${(ten.memory / one.memory).toFixed(1)} times a tenth of it`,
      );
    }
  },
  async limits() {
    for (const name of ["v4-1k-x100k", "v4-10k-m1000"]) {
      const { seconds, memory } = await opening(workload(name));
      console.log(
        `${name}: first view in ${seconds.toFixed(2)} s, ${memory.toFixed(0)} MiB above an empty tab`,
      );
    }
    const { result } = await inFreshTab((page) =>
      openAndClose(page, address, workload("v4-1m-x1024"), 20),
    );
    console.log(
      `v4-1m-x1024, MiB on the start page before, and after 1 and 20 visits: ${result.map((mebibytes) => mebibytes.toFixed(0)).join(", ")}`,
    );
  },
  async trace() {
    const folder = workload("v4-1m-x1024");
    const withTrace = await steps((page) => exploreTrace(page, address, folder));
    const without = await repeated(() => inFreshTab((page) => openLocal(page, address, folder)));
    const more = withTrace - median(without.map(({ peakMiB }) => peakMiB));
    const { result: bytes } = await inFreshTab((page) => hostedTraceBytes(page, folder));
    console.log(
      `v4-1m-x1024, trace: ${more.toFixed(0)} MiB more memory; hosted, ${(bytes / 1e6).toFixed(1)} MB`,
    );
  },
  python: async () => timeFrames(python, workload, hasPeers),
  command: async () => timeCommand(python),
  async perf() {
    for (const file of [longRecording(false), longRecording(true)]) {
      const inferno = (/** @type {string[]} */ ...args) =>
        commandSeconds("inferno-collapse-perf", [...args, file]);
      await firstView(basename(file), file, "inferno on one thread", () => ({
        seconds: inferno("--nthreads", "1"),
      }));
      const seconds = commandSeconds(installed(python), ["export", file, "--to=folded", "--out=-"]);
      printBeside(`${basename(file)}, natively`, seconds, "inferno", hasPeers && inferno);
    }
  },
  async native() {
    const [command, file] = [installed(python), join(workload("folded-1m"), "profile.folded")];
    const drawn = commandSeconds(command, ["export", file, "--to=svg", "--out=-"]);
    const inferno = () => commandSeconds("inferno-flamegraph", [file]);
    printBeside("folded-1m to SVG", drawn, "inferno-flamegraph", hasPeers && inferno);
    const folder = join(workload("merge-256"), "pprof");
    const merged = commandSeconds(command, ["report", folder, "--view=bottom-up"]);
    const go = () => goPprof(folder).seconds;
    printBeside("merge-256 as pprof, natively", merged, "go tool pprof", hasPeers && go);
  },
  reduce: async () => timeReduction(python),
  interaction: () => steps(interactions),
  questions: () => steps((page) => askQuestions(page, address, workload("v4-1m-x1024"))),
  formulas: () => steps((page) => deriveMetrics(page, address, workload("v4-1m-x1024"))),
};

console.log(
  `${cpus().length} cores, ${cpus()[0]?.model}. An empty tab takes ${emptyTab.toFixed(0)} MiB.`,
);
for (const name of wanted.length > 0 ? wanted : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part "${name}", only ${Object.keys(PARTS).join(", ")}.`);
  await part();
}
process.exit();
