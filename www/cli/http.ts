/** The command's HTTP requests. The core judges the responses, and asks again where that helps. */

import type { NodeOutcome, NodeRequest } from "../pkg/callscope";

const CONNECTIONS = 6;

export async function fetchAll(requests: NodeRequest[]): Promise<NodeOutcome[]> {
  const [outcomes, waiting] = [requests.map((): NodeOutcome => "stalled"), requests.entries()];
  let hasStalled = false;
  const connection = async () => {
    for (const [index, request] of waiting) {
      // After one stall, the requests that still wait would each take as long again.
      if (hasStalled) return;
      outcomes[index] = await fetchOne(request);
      hasStalled ||= outcomes[index] === "stalled";
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return outcomes;
}

async function fetchOne({ url, range, mostBytes, stallMs }: NodeRequest): Promise<NodeOutcome> {
  const abort = new AbortController();
  const stall = setTimeout(() => abort.abort(), stallMs);
  let response: Response | undefined;
  try {
    response = await fetch(url, { headers: range ? { range } : {}, signal: abort.signal });
    const [reader, chunks] = [response.body?.getReader(), [] as Uint8Array[]];
    for (let length = 0; reader && length <= mostBytes; stall.refresh()) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      length += value.length;
    }
    const { status, headers } = response;
    return { response: { status, headers: [...headers], body: Buffer.concat(chunks) } };
  } catch (error) {
    if (abort.signal.aborted) return "stalled";
    const { message } = ((error as Error).cause ?? error) as Error;
    return response ? "brokeOff" : { unreachable: message };
  } finally {
    clearTimeout(stall);
    abort.abort();
  }
}
