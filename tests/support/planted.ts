// Small profiles with known costs, as an experiment.xml with a column for each rank.

import { scratch } from "./page";

export const RANKS = 4;
const TIME = "CPUTIME (sec)";

/**
 * A statement. A cost is a number for every rank, or a list by rank.
 * Without a metric's name before it, it is time.
 */
function statement(costs) {
  const byMetric = Array.isArray(costs) || typeof costs === "number" ? { [TIME]: costs } : costs;
  return { tag: "S", byMetric };
}

export function fn(name, costs, ...below) {
  return { tag: "PF", name, below: [statement(costs), ...below] };
}

export function loop(line, costs, ...below) {
  return { tag: "L", line, below: [statement(costs), ...below] };
}

/** Twenty functions that share `cost` evenly, so that none stands out. */
export function evenWork(cost) {
  return Array.from({ length: 20 }, (_, n) => fn(`step${n}`, cost / 20));
}

/** Writes the profile, and returns its path. */
export function planted(name, roots, ranks = RANKS) {
  const columns = new Map();
  const column = (metric, rank) => {
    const title = `${metric}.[${rank},0]`;
    return columns.get(title) ?? columns.set(title, columns.size).get(title);
  };
  const values = ([metric, cost]) =>
    Array.from({ length: ranks }, (_, rank) => {
      return `<M n="${column(metric, rank)}" v="${cost[rank] ?? cost}"/>`;
    });
  const element = ({ tag, name, line = 1, below = [], byMetric = {} }, isRoot = false) => {
    const inner = [
      ...Object.entries(byMetric).flatMap(values),
      ...below.map((own) => element(own)),
    ];
    const named = name ? ` n="${name.replaceAll("<", "&lt;")}" f="app.c" lm="app"` : "";
    const text = `<${tag}${named} l="${line}">${inner.join("")}</${tag}>`;
    return name && !isRoot ? `<C l="2">${text}</C>` : text;
  };
  const tree = roots.map((root) => element(root, true)).join("\n");
  const metrics = [...columns].map(([title, id]) => `<Metric i="${id}" n="${title}" v="raw"/>`);
  return scratch(
    `${name}.xml`,
    `<HPCToolkitExperiment version="2.2"><Header n="${name}"/><SecCallPathProfile n="${name}">
    <SecHeader><MetricTable>${metrics.join("")}</MetricTable></SecHeader>
    <SecCallPathProfileData>${tree}</SecCallPathProfileData>
    </SecCallPathProfile></HPCToolkitExperiment>`,
  );
}
