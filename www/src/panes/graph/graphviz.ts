import { instance } from "@viz-js/viz";

export const address = import.meta.url;

const started = instance();

export async function layOut(dot: string): Promise<string> {
  return (await started).renderString(dot, { format: "svg" });
}
