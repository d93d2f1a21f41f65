/** The files that the arguments of `open` stand for. */

import type { HostFile } from "../pkg/callscope";
import { filesAtAll } from "../src/host/address";
import type { Traffic } from "../src/host/traffic";
import type { Content, Input, NamedContent } from "./index";
import { type Disk, isHosted } from "./platform";

type Place = string | URL;

/** The files are in the order of `inputs`, since the first run is the baseline. */
export async function filesOf(
  inputs: Input[],
  disk: Disk | undefined,
  traffic: Traffic,
): Promise<HostFile[]> {
  const kindOf = (input: Input | undefined) => {
    if (typeof input !== "string" && !(input instanceof URL)) return "content";
    return disk && !isHosted(input) ? "path" : "address";
  };
  const [groups, paths] = [[] as HostFile[][], new Set<string>()];
  // Neighbours of one kind are looked up together, as the command's arguments are.
  for (let start = 0, end = 0; start < inputs.length; start = end) {
    const kind = kindOf(inputs[start]);
    while (end < inputs.length && kindOf(inputs[end]) === kind) end++;
    const group = inputs.slice(start, end);
    if (kind === "address") {
      groups.push(await filesAtAll(group.map(String), globalThis.location?.href, traffic));
    } else if (kind === "path") {
      groups.push(disk?.files(group as Place[]) ?? []);
    } else {
      const named = group.map((input, index) => withName(input, start + index));
      groups.push(await Promise.all(named.map((file) => inMemory(file, paths))));
    }
  }
  return groups.flat();
}

function isContent(input: unknown): input is Content {
  return input instanceof Blob || input instanceof Uint8Array || input instanceof ArrayBuffer;
}

function withName(input: unknown, position: number): NamedContent {
  if (isContent(input)) {
    const { webkitRelativePath, name } = input as Partial<File>;
    return { path: webkitRelativePath || name || `input ${position + 1}`, content: input };
  }
  const { path, content } = (input ?? {}) as Partial<NamedContent>;
  if (typeof path === "string" && isContent(content)) return { path, content };
  throw new TypeError(
    `Input ${position + 1} must be a path, an address, a File, a Blob, bytes or { path, content }.`,
  );
}

/** Only a worker can read a Blob while the core waits, so it is read beforehand. */
async function inMemory({ path, content }: NamedContent, taken: Set<string>): Promise<HostFile> {
  const chosen = !path.includes("/");
  // Two files of one name are two inputs, so they need two spellings of their path.
  while (chosen && taken.has(path)) path = `./${path}`;
  if (taken.has(path)) throw new Error(`${path} is given twice. Give each file its own path.`);
  taken.add(path);
  const whole = content instanceof Blob ? await content.arrayBuffer() : content;
  const bytes = whole instanceof Uint8Array ? whole : new Uint8Array(whole);
  const read = (start: number, length: number) => bytes.subarray(start, start + length);
  return { path, chosen, size: bytes.length, request: () => true, read };
}
