// How the notebook's widget packs its reads into messages. A stand-in plays the kernel.

import { expect, test } from "@playwright/test";
import { Kernel } from "../../www/notebook/kernel";

const MEBIBYTE = 2 ** 20;

/** Each file is 5 GB, and the stand-in sends one byte of each read: the last digit of its start. */
function connect() {
  const [listeners, sent] = [new Map(), []];
  const model = {
    on: (name, listener) => listeners.set(name, listener),
    send: (m) => sent.push(m),
  };
  const kernel = new Kernel(model, () => {});
  const answer = ({ client, id, reads }) =>
    listeners.get("msg:custom")(
      { client, id, results: reads.map(() => ({ size: 5e9 })) },
      reads.map(({ start }) => new DataView(Uint8Array.of(255, start % 10).buffer, 1)),
    );
  const read = async (start, length) => {
    const result = await kernel.read({ path: "file", start, end: start + length });
    return result.failure ?? [...result.bytes];
  };
  return { sent, answer, read, restart: () => listeners.get("comm_live_update")() };
}

test("many reads share few messages, of at most a mebibyte each", async () => {
  const { sent, answer, read } = connect();
  const starts = Array.from({ length: 1000 }, (_, index) => 2 ** 32 + index);
  const results = Promise.all(starts.map((start, index) => read(start, index < 20 ? 400_000 : 9)));
  for (const message of sent) answer(message);
  expect(await results).toEqual(starts.map((start) => [start % 10]));
  expect(sent.length).toBeLessThan(20);
  for (const { reads } of sent) {
    expect(reads.reduce((sum, { start, end }) => sum + end - start, 0)).toBeLessThan(MEBIBYTE);
  }
});

test("a lost request is made again, and another view's reply is ignored", async () => {
  const { sent, answer, read } = connect();
  const results = Promise.all([read(1, 1), read(2, 1)]);
  answer({ ...sent[0], client: "other", reads: [{ start: 7 }] });
  answer(sent[1]);
  answer(sent[2]);
  expect(await results).toEqual([[1], [2]]);
});

test("a restart fails the reads that wait, and later ones", async () => {
  const { read, restart } = connect();
  const waiting = Array.from({ length: 10 }, () => read(0, 1));
  restart();
  for (const result of await Promise.all([...waiting, read(0, 1)])) {
    expect(result).toContain("Run the cell again");
  }
});
