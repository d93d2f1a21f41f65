import { expect, test } from "@playwright/test";
import { joinNeighbours, Pieces } from "../../www/src/host/pieces";

const spans = (...pairs) => pairs.map(([start, end]) => ({ start, end }));

test("ranges that are near become one request, unless that would be long", () => {
  const [far, large] = [5000, 1 << 20];
  expect(joinNeighbours(spans([far, far + 10], [20, 30], [0, 10], [22, 25], [30, 40]))).toEqual(
    spans([0, 40], [far, far + 10]),
  );
  const halves = spans([0, large], [large, 2 * large]);
  expect(joinNeighbours(halves)).toEqual(halves);
  expect(joinNeighbours(spans([0, 16], [far, far + 1], [0, Infinity]))).toEqual(
    spans([0, Infinity]),
  );
});

test("pieces hold just the bytes that arrived, however they overlap", () => {
  const file = Uint8Array.from({ length: 6 }, (_, offset) => 100 + offset);
  const offsets = [...file.keys()];
  const ranges = offsets.flatMap((start) => offsets.slice(start).map((last) => [start, last + 1]));
  for (const pair of ranges.flatMap((a) => ranges.map((b) => [a, [2, 3], b]))) {
    const pieces = new Pieces();
    for (const [start, end] of pair) pieces.insert(start, [file.slice(start, end)]);
    const hasArrived = (offset) => pair.some(([start, end]) => start <= offset && offset < end);
    expect({
      bytes: offsets.map((offset) => pieces.read(offset, 1)?.[0]),
      count: pieces.byteCount,
      firstMissing: pieces.missing({ start: 0, end: file.length })?.start,
    }).toEqual({
      bytes: offsets.map((offset) => (hasArrived(offset) ? file[offset] : undefined)),
      count: offsets.filter(hasArrived).length,
      firstMissing: offsets.find((offset) => !hasArrived(offset)),
    });
  }
});
