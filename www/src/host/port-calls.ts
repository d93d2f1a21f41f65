/** Calls of one function across a `MessagePort`. A failure arrives without its cause. */

/** Answers the calls of `callerAt` at the other end of `port`. */
export function answerAt<Request>(
  port: MessagePort,
  answer: (request: Request) => Promise<ArrayBuffer>,
): void {
  port.onmessage = async ({ data: [id, request] }: MessageEvent<[number, Request]>) => {
    const buffer = await answer(request).catch(() => undefined);
    port.postMessage([id, buffer], buffer ? [buffer] : []);
  };
}

export function callerAt<Request>(port: MessagePort) {
  const waiting = new Map<number, (buffer: ArrayBuffer | undefined) => void>();
  let lastId = 0;
  port.onmessage = ({ data: [id, buffer] }: MessageEvent<[number, ArrayBuffer | undefined]>) => {
    waiting.get(id)?.(buffer);
    waiting.delete(id);
  };
  return (request: Request, transfer: Transferable[] = []): Promise<ArrayBuffer> =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, (buffer) => (buffer ? resolve(buffer) : reject()));
      port.postMessage([lastId, request], transfer);
    });
}
