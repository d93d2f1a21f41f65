/** All that a user can do. A new action needs one line in `GENERATORS`. */

import type {
  Action,
  CodeSettings,
  ColumnKey,
  FlameSettings,
  Operation,
  Setup,
  SetupChange,
  Target,
  TraceSettings,
} from "../../www/pkg/callscope";
import { Choices } from "./choices";
import { NothingToPick, Random } from "./random";
import type { Shown, Step } from "./viewer";

type Generator = (c: Choices, r: Random) => Step;

const act = (apply: Action): Step => ({ apply });
const configure = (change: Partial<Setup>): Step => ({ configure: change });
const change = (change: SetupChange): Step => ({ change });
const transform = (operation: Operation, target: Target): Step => ({
  transform: [operation, target],
});
const show = (column: ColumnKey) => act({ type: "showColumns", columns: [column], shown: true });
const flame = ({ screen }: Choices, change: Partial<FlameSettings>) =>
  act({ type: "flame", settings: { ...screen.flame, ...change } });
const code = ({ screen }: Choices, change: Partial<CodeSettings>) =>
  act({ type: "code", settings: { ...screen.code, ...change } });
const trace = (c: Choices, change: Partial<TraceSettings>) =>
  c.trace() && act({ type: "trace", settings: { ...c.screen.trace, ...change } });

function excerpt(c: Choices, whileGpusIdle: boolean): Step {
  const [[from, to], [first, last]] = [c.timeRange(), c.trace().ends];
  const { filter } = c.screen.trace;
  const excerpt = { from, to, first, last, filter, whileGpusIdle };
  return configure({ excerpt, singledOut: undefined });
}

/**
 * An action's key is its `type`, and then words for the variant. Each `@name` in a key is one of
 * the `PREPARATIONS`, which is taken just before it.
 */
// biome-ignore format: one line for each step keeps this a table.
export const GENERATORS: Record<string, Generator> = {
  view: (_, r) => act({ type: "view", view: r.pick(["top-down", "bottom-up", "flat", "inlining"]) }),
  "view top-down": () => act({ type: "view", view: "top-down" }),
  "view bottom-up": () => act({ type: "view", view: "bottom-up" }),
  metric: (c) => act({ type: "metric", name: c.metric() }),
  sortOtherSide: () => act({ type: "sortOtherSide" }),
  sort: (c) => act({ type: "sort", column: c.column() }),
  "sort by name": () => act({ type: "sort", column: undefined }),
  "sort by a statistic @statistic": (c, r) => act({ type: "sort", column: r.pick(c.screen.columns.filter(({ key }) => key.measure)).key }),
  showColumns: (c) => show(c.sum()),
  "showColumns statistic": (c) => show(c.statistic()),
  "showColumns comparison": (c) => show(c.comparison()),
  "showColumns hide": (c) => act({ type: "showColumns", columns: [c.column()], shown: false }),
  resize: (c, r) => act({ type: "resize", column: r.pick([c.column(), undefined]), width: r.pick([90, 300, undefined]) }),
  "flame inverted": (c) => flame(c, { inverted: !c.screen.flame.inverted }),
  "flame lexical": (c) => flame(c, { lexical: !c.screen.flame.lexical }),
  "flame colouring": (c, r) => flame(c, { colouring: r.pick(["name", "module", "category"]), colourBy: undefined }),
  patchFlame: (_, r) => act({ type: "patchFlame", patch: r.pick([{ inverted: "flip" }, { lexical: "flip" }, { colourBy: null }]) }),
  "flame colourBy": (c) => flame(c, { colourBy: c.column() }),
  "flame bothRuns": (c) => flame(c, { bothRuns: c.given(c.shown.overview.runCount > 1) && !c.screen.flame.bothRuns }),
  search: (c) => act({ type: "search", text: c.word() }),
  "search pattern": (c) => act({ type: "search", text: c.pattern() }),
  "search faulty or empty": (_, r) => act({ type: "search", text: r.pick(["main > [", "", ""]) }),
  "nextMatch @search": (_, r) => act({ type: "nextMatch", backwards: r.chance() }),
  "selectMatch @search": (c, r) => act({ type: "selectMatch", position: r.below(c.given(c.screen.matches?.count)) }),
  select: (c) => act({ type: "select", ...c.tableRow() }),
  "select box": (c) => act({ type: "select", ...c.flameBox() }),
  move: (_, r) => act({ type: "move", lines: r.pick([-1000, -3, -1, 1, 2, 20, 1000]) }),
  inward: () => act({ type: "inward" }),
  outward: () => act({ type: "outward" }),
  toggle: (c, r) => act({ type: "toggle", row: r.pick(c.shown.lines.filter(({ open }) => open !== undefined)).row }),
  expandToDepth: (_, r) => act({ type: "expandToDepth", depth: 1 + r.below(5) }),
  expandSelection: () => act({ type: "expandSelection" }),
  hotPath: () => act({ type: "hotPath" }),
  zoom: (c) => act({ type: "zoom", ...c.tableRow() }),
  "zoom box": (c) => act({ type: "zoom", ...c.flameBox() }),
  "zoom crumb @zoom": (c, r) => act({ type: "zoom", shape: c.screen.view, row: r.pick(c.screen.crumbs).row }),
  zoomToSelection: (c) => act({ type: "zoomToSelection", shape: c.shape() }),
  zoomOut: (c) => act({ type: "zoomOut", shape: c.shape() }),
  "flatten @flat": () => act({ type: "flatten" }),
  "unflatten @flat @flatten": () => act({ type: "unflatten" }),
  "goToAllocator @lines @match": () => act({ type: "goToAllocator" }),
  sourcesPane: (c) => act({ type: "sourcesPane", shown: !c.screen.sourcesPane }),
  "sourcesPane flip": () => act({ type: "sourcesPane" }),
  plotKind: (_, r) => act({ type: "plotKind", kind: r.pick(["bySource", "sorted", "histogram"]) }),
  findingsPane: (_, r) => act({ type: "findingsPane", shown: r.chance() }),
  zeroRows: () => act({ type: "zeroRows" }),
  define: (c) => act({ type: "define", definition: c.formula(), replaces: undefined }),
  "define anew": (c) => { const name = c.formulaName(); return act({ type: "define", definition: c.formula(name), replaces: name }); },
  "define rename": (c, r) => { const [old] = r.pick(c.shown.formulas); return act({ type: "define", definition: { ...old, name: `${old.name}x` }, replaces: old.name }); },
  addFormulas: (c) => act({ type: "addFormulas", definitions: [c.formula("g0"), c.formula("g1")] }),
  undefine: (c) => act({ type: "undefine", name: c.formulaName() }),
  pane: (_, r) => act({ type: "pane", pane: r.pick(["flame", "graph", "information", "trace", "study", "summary"]) }),
  patchStudy: (_, r) => act({ type: "patchStudy", patch: r.pick([{ logY: "flip" }, { x: "ranks" }, { x: null, y: "costPerRank" }]) }),
  compareRun: (c, r) => act({ type: "compareRun", run: r.pick(c.overview.compared)[0] }),
  addNote: (c) => act({ type: "addNote", text: c.word() }),
  "editNote @note": () => act({ type: "editNote", position: 0, text: "Look here" }),
  "removeNote @note": () => act({ type: "removeNote", position: 0 }),
  notesPane: () => act({ type: "notesPane" }),
  "graph @graph": (_, r) => act({ type: "graph", settings: { aroundSelection: r.chance(), size: r.pick([10, 30]) } }),
  "patchGraph @graph": () => act({ type: "patchGraph", patch: { aroundSelection: "flip" } }),
  "selectNode @graph": (c, r) => act({ type: "selectNode", node: r.pick(c.given(c.shown.callGraph).vertices)[0] }),
  "selectNode @trace @crosshair": (c, r) => act({ type: "selectNode", node: r.pick(c.given(c.trace().crosshair).frames)[1] }),
  "trace range @trace": (c, r) => trace(c, { range: c.timeRange(), depth: r.pick([undefined, 1, 3, 8]) }),
  "trace lanes @trace": (c, r) => trace(c, { lanes: r.pick([undefined, [0, 1 + r.below(c.trace().laneCount)]]), withEmpty: r.chance(), filter: r.pick(["", "", "0-1"]) }),
  "patchTrace @trace": (_, r) => act({ type: "patchTrace", patch: { depth: r.pick([null, 2]), withEmpty: "flip", isLightOff: r.chance(), pinned: [["main", "#123456"]] } }),
  patchCode: (_, r) => act({ type: "patchCode", patch: r.pick([{ shown: "flip" }, { allPaths: "flip" }]) }),
  "trace crosshair @trace": (c, r) => trace(c, { crosshair: [r.pick(c.trace().ends), c.timeRange()[0]] }),
  code: (c, r) => code(c, { shown: r.chance(0.8), atCallSite: r.chance(), allPaths: r.chance() }),
  "selectLine @code": (c, r) => act({ type: "selectLine", line: r.pick(c.given(c.shown.listing).lines).number }),

  "transform a row or matches": (c, r) => transform(r.pick(["hide", "collapse", "hide-subtree", "collapse-module", "collapse-recursion", "fold-inlined"]), c.target()),
  "transform the total": (c, r) => transform(r.pick(["drop", "focus", "filter"]), c.target()),
  "transform everything": (_, r) => transform(r.pick(["collapse-recursion", "fold-inlined"]), "everything"),
  "transform a category": (_, r) => transform("collapse-module", r.pick([{ category: "mpi" }, "its-category"])),
  "configure categories": (_, r) => configure({ categories: r.pick([["io=*e*"], []]) }),
  "transform prune": (_, r) => transform("prune", { below: r.pick([0.1, 1, 5]) }),
  "configure one transform less": (c, r) => configure({ transforms: c.setup.transforms.toSpliced(r.below(c.given(c.setup.transforms.length)), 1) }),
  "configure sources": (c, r) => configure({ sources: r.pick(["", "0", "0-1", "1, 3", "thread 0", c.source()]), excluded: [] }),
  "configure excluded": (c) => configure({ excluded: [...c.setup.excluded, c.source()] }),
  "configure all sources": () => configure({ sources: "", excluded: [], singledOut: undefined, excerpt: undefined }),
  "configure grouping": (c, r) => configure({ grouping: c.source() ? r.pick(["rank", "node", undefined]) : undefined }),
  "configure countsIdle": (c) => configure({ countsIdle: !c.setup.countsIdle }),
  "configure singledOut": (c) => configure({ singledOut: c.given(c.shown.overview.runCount === 1) ? c.source() : undefined }),
  "configure mode": (c) => configure({ mode: c.inputs() && c.setup.mode === "pool" ? "compare" : "pool", singledOut: undefined }),
  "configure baseline": (c, r) => configure({ baseline: r.pick(c.inputs()).id }),
  "configure scaling": (c, r) => configure({ scaling: c.given(c.setup.mode === "compare") && r.pick(["strong", "weak", undefined]), baseline: undefined, scaled: c.setup.scaling ? c.setup.scaled : c.screen.metric }),
  "configure ontoFirst": (c) => configure({ ontoFirst: c.inputs() && !c.setup.ontoFirst }),
  "configure an input": (c, r) => configure({ inputs: c.inputsWith(r.pick([{ name: "renamed" }, { ranks: 16 }, { removed: true }])) }),
  "configure the inputs' order": (c, r) => configure({ inputs: r.shuffled(c.setup.inputs).map((input) => ({ ...input, removed: false })) }),
  "configure a time range @trace": (c) => excerpt(c, false),
  "configure idle GPUs @trace": (c) => excerpt(c, c.given(c.trace().hasGpu)),

  "change patch": (c, r) => change({ type: "patch", changes: c.source() ? r.pick([{ grouping: "thread" }, { grouping: null }, { sources: "0-1" }, { sources: null, excluded: null }]) : {} }),
  "change patch baseline": (c) => change({ type: "patch", changes: { baseline: c.run().id } }),
  "change patch where": (c, r) => change({ type: "patch", changes: { where: r.pick([[`ranks=${c.run().ranks}`], null]) } }),
  "change mode": (c, r) => change({ type: "mode", mode: c.inputs() && r.pick(["pool", "compare"]) }),
  "change scaling": (c, r) => change({ type: "scaling", scaling: c.given(c.overview.runCount > 1) && r.pick(["strong", "weak", undefined]) }),
  "change study": (c, r) => change({ type: "study", changes: c.inputs() && r.pick([{ repeats: "flip" }, { history: "flip" }, { groupBy: ["ranks"] }, { model: "ranks", predict: 64 }]) }),
  "change study leftOut": (c) => change({ type: "study", changes: { leftOut: c.given(c.setup.study) && [c.run().name] } }),
  "change openRun": (c) => change({ type: "openRun", run: c.given(c.setup.study) && c.run().id }),
  "change choose": (c) => change({ type: "choose", ...c.tick() }),
  "change choose again": (c) => change({ type: "choose", ...c.tick() }),
  "change renameRun": (c, r) => change({ type: "renameRun", run: c.run().id, name: r.pick(["tuned", c.run().name, ""]) }),
  "change renameInput": (c, r) => change({ type: "renameInput", input: c.input().id, name: r.pick(["odd one", ""]) }),
  "change ranks": (c, r) => change({ type: "ranks", run: c.run().id, ranks: r.pick([16, undefined]) }),
  "change moveRun": (c, r) => change({ type: "moveRun", run: c.run().id, by: r.pick([-1, 1]) }),
  "change remove": (c, r) => change({ type: "remove", inputs: [c.input().id], isRemoved: r.chance() }),
  "change regroup": (c, r) => change({ type: "regroup", inputs: [c.input().id], into: r.pick([c.run().id, undefined]) }),
  "change infer": (c, r) => change({ type: "infer", labels: c.inputs() && r.pick(["", "{folder}/rank{rank}.perf", "{file}"]) }),

  "show a finding": (_, r) => ({ showFinding: r.below(20) }),
};

/** Without these, some steps would seldom find anything to act on. */
// biome-ignore format: one line for each step keeps this a table.
const PREPARATIONS: Record<string, Generator> = {
  "@flat": () => act({ type: "view", view: "flat" }),
  "@graph": () => act({ type: "pane", pane: "graph" }),
  "@trace": () => act({ type: "pane", pane: "trace" }),
  "@code": (c) => code(c, { shown: true }),
  "@lines": () => act({ type: "search", text: "line [inclusive > 1%]" }),
  "@note": GENERATORS.addNote,
  "@flatten": GENERATORS["flatten @flat"],
  "@statistic": GENERATORS["showColumns statistic"],
  "@search": GENERATORS.search,
  "@match": GENERATORS["selectMatch @search"],
  "@zoom": GENERATORS.zoom,
  "@crosshair": GENERATORS["trace crosshair @trace"],
};

/** Each step has a seed of its own, so that leaving one out does not change the others. */
export interface PlannedStep {
  key: string;
  seed: number;
}

/** Every generator once, in a random order. Most act on the selection, so that moves in between. */
export function plan(seed: string): PlannedStep[] {
  const random = new Random(seed);
  const keys = random.shuffled(Object.keys(GENERATORS)).flatMap((key) => {
    const selection = random.chance(0.2) ? ["select"] : [];
    return [...selection, ...(key.match(/@\w+/g) ?? []), key];
  });
  return keys.map((key) => ({ key, seed: random.below(2 ** 32) }));
}

/** Nothing where the screen does not offer that step. */
export function generate({ key, seed }: PlannedStep, shown: Shown): Step | undefined {
  const random = new Random(seed);
  try {
    return (GENERATORS[key] ?? PREPARATIONS[key])(new Choices(random, shown), random);
  } catch (error) {
    if (error instanceof NothingToPick) return undefined;
    throw error;
  }
}
