/** What a user could pick or type, given what is on screen. */

import type { ColumnKey, Definition, Measure, Target } from "../../www/pkg/callscope";
import { NothingToPick, type Random } from "./random";
import type { Shown } from "./viewer";

const STATISTICS = "mean min min_nonzero max stddev cv rstddev n imbalance excess sum".split(" ");
const SIDES = ["inclusive", "exclusive"] as const;

/** Each method throws `NothingToPick` where the page would not offer such a choice. */
export class Choices {
  constructor(
    readonly random: Random,
    readonly shown: Shown,
  ) {}

  get screen() {
    return this.shown.screen;
  }

  get overview() {
    return this.shown.overview;
  }

  get setup() {
    return this.shown.overview.setup;
  }

  /** Lets a step go on only where the page offers it. */
  given<T>(offer: T): NonNullable<T> {
    if (!offer) throw new NothingToPick();
    return offer;
  }

  line() {
    return this.random.pick(this.shown.lines);
  }

  tableRow() {
    const { row, generation } = this.line();
    return { shape: this.screen.view, row, generation };
  }

  flameBox() {
    const { boxes, generation } = this.shown.picture;
    const rows = [...boxes].filter((_, index) => index % 4 === 0);
    return { shape: this.screen.flameShape, row: this.random.pick(rows), generation };
  }

  shape() {
    return this.random.pick([this.screen.view, this.screen.flameShape]);
  }

  metric(test = (_: Shown["overview"]["metrics"][number]) => true): string {
    const { metrics } = this.shown.overview;
    return this.random.pick(metrics.filter((metric) => metric.hasValues && test(metric))).name;
  }

  column(): ColumnKey {
    return this.random.pick(this.screen.columns).key;
  }

  sum(): ColumnKey {
    return { metric: this.metric(), side: this.random.pick(SIDES) };
  }

  statistic(): ColumnKey {
    const metric = this.metric(({ hasStatistics }) => hasStatistics);
    const measure = { of: this.random.pick(STATISTICS) } as Measure;
    return { metric, side: this.random.pick(SIDES), measure };
  }

  comparison(): ColumnKey {
    const metric = this.metric(({ isComparable }) => isComparable);
    const measure = this.random.pick(["difference", "percent", "ratio"]);
    return { metric, side: this.random.pick(SIDES), measure };
  }

  /** A word from the name of a row. */
  word(): string {
    return this.random.pick(this.line().name.match(/\w{2,}/g) ?? []);
  }

  pattern(): string {
    const [a, b] = [this.word(), this.word()];
    return this.random.pick([
      `*${a}*`,
      `*${a}* >> *`,
      `* (> *${b}*)`,
      `/${a}|${b}/`,
      "* @x >> * @x",
      "loop [inclusive > 5%]",
      "function [exclusive > 1%]",
      `* [{${this.metric()}} > 10%]`,
    ]);
  }

  formula(name = `f${this.random.below(4)}`): Definition {
    const [a, b] = [`{${this.metric()}}`, `{${this.metric()}}`];
    const formula = this.random.pick([
      `${a} + 2 * ${b}`,
      `${a} - ${b} / 2`,
      `${a} / ${b}`,
      `100 * ${a} / total(${a})`,
      `exclusive(${a}) / inclusive(${a})`,
      `max(${a}) - mean(${a})`,
      `max(${a} / ${b})`,
      `if(${a} > 0, sqrt(${a}), 0)`,
    ]);
    const [unit, format] = [this.random.pick(["", "", "sec"]), this.random.pick(["", "", "%.2f"])];
    return { name, formula, unit, format };
  }

  formulaName(): string {
    return this.random.pick(this.shown.formulas)[0].name;
  }

  target(): Target {
    return this.screen.matches && this.random.chance() ? "search" : "selection";
  }

  source(): string {
    this.given(this.shown.overview.hasSources);
    return this.random.pick(this.shown.overview.listedSources);
  }

  /** A rank or a thread, and the opposite of its tick. */
  tick() {
    this.given(this.overview.hasSources);
    const all = this.overview.ticks.flatMap((rank) => [rank, ...rank.threads]);
    const { id, isChosen } = this.random.pick(all);
    return { id, isChosen: !isChosen };
  }

  run() {
    this.given(this.setup.inputs.length > 1);
    return this.random.pick(this.overview.runs);
  }

  input() {
    return this.random.pick(this.run().inputs);
  }

  /** Those in use, where there are several. */
  inputs() {
    const used = this.setup.inputs.filter(({ removed }) => !removed);
    this.given(used.length > 1);
    return used;
  }

  /** The list of inputs, with one of them changed. */
  inputsWith(change: { name?: string; ranks?: number; removed?: boolean }) {
    const chosen = this.random.pick(this.inputs());
    return this.setup.inputs.map((input) => (input === chosen ? { ...input, ...change } : input));
  }

  trace() {
    return this.given(this.shown.trace?.lineCount ? this.shown.trace : undefined);
  }

  timeRange(): [number, number] {
    const { duration } = this.trace();
    const from = this.random.fraction() * 0.6;
    return [from * duration, (from + 0.1 + this.random.fraction() * 0.3) * duration];
  }
}
