import type { Overview } from "../../pkg/callscope";

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function summary({ format, contextCount, isCountPartial, population }: Overview): string {
  const contexts = `${isCountPartial ? "at least " : ""}${counted(contextCount, "context")}`;
  return [format, contexts, ...population].join(" · ");
}

/** What the ranks and threads are called together: threads, unless there are ranks or labels. */
export function sourcesTitle({ runs, labelKeys }: Overview): "Ranks" | "Threads" | "Labels" {
  if (runs.some(({ ranks }) => ranks > 1)) return "Ranks";
  return labelKeys.length > 0 ? "Labels" : "Threads";
}
