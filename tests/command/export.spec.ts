import { readdirSync, readFileSync } from "node:fs";
import { callscope, fixture, report } from "../support/command";
import { expect, scratch, test } from "../support/page";

const SOLVER = fixture("solver.xml");

test("every format is written, and a saved query opens again", () => {
  for (const format of ["xml", "folded", "pprof", "speedscope", "csv", "svg", "dot"]) {
    const { status, stderr } = callscope(
      "export",
      SOLVER,
      "--query",
      "MPI_*",
      "--hide",
      "solve",
      "--prune",
      "1",
      "--to",
      format,
      "--out",
      scratch(`new/${format}`),
    );
    expect(status, stderr).toBe(0);
    expect(stderr).toContain("from 100 s to 28.0 s");
  }
  expect(readFileSync(scratch("new/folded"), "utf8")).toBe("<program root>;main;MPI_Wait 28\n");
  expect(report(scratch("new/xml")).metrics[0].total).toBe(28);
});

test("a name in a flame graph's file stays text", async ({ page }) => {
  const name = `<script>"&amp'</text>\u0001`;
  const { stdout } = callscope("export", scratch("a", `${name} 1\n`), "--to", "svg", "--out", "-");
  const texts = await page.evaluate(
    (svg) =>
      [
        ...new DOMParser()
          .parseFromString(svg, "image/svg+xml")
          .querySelectorAll("text, script, parsererror"),
      ].map((element) => element.textContent),
    stdout,
  );
  expect(texts).toEqual([
    "a: samples",
    "The total of samples is 1. Widths are inclusive cost.",
    "<total>",
    name.replace("\u0001", " "),
    "functions, by their names",
  ]);
});

test("a failure leaves the earlier file, and names its cause", () => {
  const out = scratch("out/kept", "earlier");
  for (const [args, cause] of [
    [["--to", "xml", "--query", "a >"], "column 4"],
    [["--to", "pdf"], "must be one of"],
    [["--to", "xml", "--depth", "2"], "only with --to csv"],
    [["--to", "xml", "--prune", "much"], "must be a percent"],
    [["--to", "xml", "--prune", "200"], "from 0 to 100"],
    [[], "--to"],
  ]) {
    const { status, stderr } = callscope("export", SOLVER, ...args, "--out", out);
    expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
  }
  expect([readFileSync(out, "utf8"), readdirSync(scratch("out"))]).toEqual(["earlier", ["kept"]]);
});
