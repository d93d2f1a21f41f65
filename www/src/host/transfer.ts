/** One HTTP exchange with a static host, with retries, and with errors that name the cause. */

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 200;
const STALL_MS = 30_000;
/** Browsers open six connections to a host. More requests would only stall in their queue. */
const CONNECTIONS = 6;
/** In this header `callscope open` says why it refuses a request, encoded as `reason=TEXT`. */
export const REASON_HEADER = "Callscope-Refusal";

/** `silent`: the browser gave no answer and no reason. `passing`: another attempt may work. */
export type Cause = "absent" | "refused" | "web-page" | "silent" | "broken" | "passing" | "other";

export class HostError extends Error {
  constructor(
    readonly reason: Cause,
    message: string,
  ) {
    super(message);
  }
}

export function hasCause(error: unknown, ...causes: Cause[]): boolean {
  return error instanceof HostError && causes.includes(error.reason);
}

/**
 * S3 answers 403 for a missing file, some hosts their front page, and many leave the CORS header
 * off their 404.
 */
export function mayBeAbsent(error: unknown): boolean {
  return hasCause(error, "absent", "refused", "web-page", "silent");
}

export interface Span {
  start: number;
  end: number;
}

export interface TransferOptions {
  /** Without a range, the whole file is fetched, which the host may compress on the way. */
  range?: Span;
  /** How much is read of an answer that holds the whole file. */
  atMost: number;
  /** Whether a whole file of more than `atMost` bytes is an error. If not, its start is kept. */
  needsAll: boolean;
  /** How often a request is made that gets no answer at all. */
  attemptsOnSilence?: number;
  onBytes(count: number): void;
}

export interface Answer {
  status: number;
  headers: Headers;
  chunks: Uint8Array[];
  length: number;
  /** False if the rest of the body was not wanted. */
  isComplete: boolean;
}

export function httpAddress(text: string, base?: string): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Error(`${text}: only http and https addresses can be opened.`);
  }
  if (url.username || url.password) {
    throw new Error(`${url.host}: an address with a user name or password can't be opened.`);
  }
  return url;
}

let freeConnections = CONNECTIONS;
const queue: (() => void)[] = [];

export async function transfer(url: URL, options: TransferOptions): Promise<Answer> {
  if (freeConnections > 0) freeConnections--;
  else await new Promise<void>((resolve) => queue.push(resolve));
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        return await attemptTransfer(url, options);
      } catch (error) {
        const attempts = hasCause(error, "silent")
          ? (options.attemptsOnSilence ?? ATTEMPTS)
          : ATTEMPTS;
        if (!hasCause(error, "silent", "broken", "passing") || attempt >= attempts) throw error;
        await new Promise((resolve) => setTimeout(resolve, FIRST_PAUSE_MS * 2 ** (attempt - 1)));
      }
    }
  } finally {
    const next = queue.shift();
    if (next) next();
    else freeConnections++;
  }
}

async function attemptTransfer(url: URL, options: TransferOptions): Promise<Answer> {
  const abort = new AbortController();
  let stall = setTimeout(() => abort.abort(), STALL_MS);
  let length = 0;
  try {
    const response = await ask(url, options.range, abort.signal);
    const { status, headers } = response;
    if (status === 416) return { status, headers, chunks: [], length, isComplete: true };
    const reason = new URLSearchParams(headers.get(REASON_HEADER) ?? "").get("reason");
    if (reason && !response.ok) throw new HostError("other", reason);
    checkStatus(status);
    const limit = status === 206 ? Number.POSITIVE_INFINITY : options.atMost;
    if (options.needsAll && Number(headers.get("Content-Length")) > limit) throw tooLarge(limit);

    const chunks: Uint8Array[] = [];
    const reader = response.body?.getReader();
    while (reader && length <= limit) {
      const { value } = await reader.read().catch(() => {
        throw new HostError("broken", "the connection broke off, again and again. Try later.");
      });
      if (!value) break;
      if (length === 0) refuseWebPage(value, status === 200 || options.range?.start === 0);
      clearTimeout(stall);
      stall = setTimeout(() => abort.abort(), STALL_MS);
      chunks.push(value);
      length += value.length;
      options.onBytes(value.length);
      if (status === 206 && options.range && length > options.range.end - options.range.start)
        break;
    }
    if (options.needsAll && length > limit) throw tooLarge(limit);
    return { status, headers, chunks, length, isComplete: length <= limit };
  } catch (error) {
    options.onBytes(-length);
    // The user has waited long enough to be told, so a stall is not tried again.
    throw abort.signal.aborted ? new HostError("other", stalled(url.host)) : error;
  } finally {
    clearTimeout(stall);
    abort.abort();
  }
}

function stalled(host: string): string {
  return `${host} has sent nothing for ${STALL_MS / 1000} s. Check the network, or try later.`;
}

async function ask(url: URL, range: Span | undefined, signal: AbortSignal): Promise<Response> {
  // Only a single closed range goes to another origin without a preflight.
  const headers: HeadersInit = range ? { Range: `bytes=${range.start}-${range.end - 1}` } : {};
  try {
    // Chromium's cache sends the requests for one address one at a time, so go around it.
    return await fetch(url, { headers, signal, cache: "no-store" });
  } catch {
    const what = "doesn't answer, or drops the connection. Check the address and the network.";
    throw new HostError("silent", `${url.host} ${what}`);
  }
}

/** A browser tells a page nothing about a failed request, so find out what does work. */
export async function explainSilence(url: URL, silence: Error): Promise<Error> {
  const origin: string | undefined = globalThis.origin;
  if (origin === undefined || origin === url.origin) return silence;
  const signal = AbortSignal.timeout(STALL_MS);
  const probe = fetch(url, { method: "HEAD", mode: "no-cors", cache: "no-store", signal });
  if (await probe.then(Boolean, () => false)) {
    return new HostError(
      "silent",
      `${url.host} doesn't let other sites read this (CORS). Have it send the header ` +
        "Access-Control-Allow-Origin, or host Callscope beside the data. If it does so already, " +
        "the file is missing or needs a login.",
    );
  }
  const isMixed = origin.startsWith("https:") && url.protocol === "http:";
  return isMixed
    ? new HostError("other", "a page on https may not read from http. Use an https address.")
    : silence;
}

function checkStatus(status: number): void {
  if (status === 200 || status === 206) return;
  if (status === 404 || status === 410) {
    throw new HostError("absent", `it was not found (${status}). Check the address.`);
  }
  if (status === 401 || status === 403) {
    const advice = "Check the address and who may read it, or sign in first.";
    throw new HostError("refused", `the server refuses to send it (${status}). ${advice}`);
  }
  const mayPass = status >= 500 || status === 408 || status === 429;
  const advice = mayPass ? "It did so several times: try later." : "Check the address.";
  throw new HostError(mayPass ? "passing" : "other", `the server answered ${status}. ${advice}`);
}

function refuseWebPage(bytes: Uint8Array, isStartOfFile: boolean): void {
  const start = new TextDecoder().decode(bytes.subarray(0, 512));
  if (
    isStartOfFile &&
    /^\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b/is.test(start)
  ) {
    throw new HostError(
      "web-page",
      "the server sent a web page in place of data, perhaps a login page. Sign in there first, " +
        "or use the address of the raw file.",
    );
  }
}

function tooLarge(limit: number): HostError {
  return new HostError(
    "other",
    `it would have to be downloaded whole, and is larger than ${limit / 2 ** 30} GiB. Put it on ` +
      "a host that serves byte ranges and tells its size, or download it and open the copy.",
  );
}
