import type { Overview } from "../../pkg/callscope";

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function summary({ format, contextCount, sourceCount }: Overview): string {
  const sources = sourceCount > 1 ? [counted(sourceCount, "source")] : [];
  return [format, counted(contextCount, "context"), ...sources].join(" · ");
}
