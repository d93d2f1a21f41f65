import type { ColumnKey } from "../../pkg/callscope";

export function isSameColumn(a: ColumnKey, b: Partial<ColumnKey>): boolean {
  const spelled = (key: Partial<ColumnKey>) =>
    JSON.stringify([key.metric, key.side, key.measure ?? "sum"]);
  return spelled(a) === spelled(b);
}
