// Each export, opened by the program that it is for. The values are those of solver.xml, by its text.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { instance } from "@viz-js/viz";
import { findOnPath } from "../../scripts/run.mjs";
import { pythonEnvironment } from "../../scripts/setup.mjs";
import { callscope, corpus, fixture, needs, report } from "../support/command";
import { expect, scratch, test } from "../support/page";

const SOLVER = fixture("solver.xml");
const RELEASE = { tag: "@release" };

function exported(input, format, ...flags) {
  const out = scratch(`exported.${format}`);
  const { status, stderr } = callscope("export", input, "--to", format, "--out", out, ...flags);
  expect(status, stderr).toBe(0);
  return out;
}

function run(program, ...args) {
  // Some builds of Go name a C compiler that is not installed, and pprof needs none.
  const env = { ...process.env, CGO_ENABLED: "0" };
  return execFileSync(program, args, { encoding: "utf8", env, stdio: "pipe" });
}

/** solver.xml with every time divided by 1,000, so that none is a whole number. */
function withFractions() {
  const divide = (_, start, value) => `${start}${value / 1000}"`;
  const xml = readFileSync(SOLVER, "utf8").replace(/(<M n="[78]" v=")(\d+)"/g, divide);
  return scratch("fractions.xml", xml);
}

for (const [format, flags, total, self] of [
  ["speedscope", [], "97.00ms", "61.00ms"],
  ["folded", ["--whole-counts"], "97,000,000", "61,000,000"],
]) {
  test(`speedscope shows the values of --to ${format}`, async ({ page }) => {
    await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
    await page.setInputFiles("input[type=file]", exported(withFractions(), format, ...flags));
    await page.getByText("Sandwich").click();
    const cells = page
      .getByRole("row")
      .filter({ hasText: /solve$/ })
      .getByRole("cell");
    await expect(cells).toHaveText([`${total} (97%)`, `${self} (61%)`, "solve"]);
  });
}

test("Graphviz lays out the call graph, whatever its names", async () => {
  const odd = 'a "b" \\ -> {c};<d>';
  const input = scratch("odd.folded", `main;${odd} 3\nmain;solve;main 1\n`);
  const dot = readFileSync(exported(input, "dot"), "utf8");
  const { status, errors, output } = (await instance()).render(dot, { format: "svg" });
  expect([status, errors]).toEqual(["success", []]);
  for (const text of ["solve", "cycle 1", "a &quot;b&quot; \\ &#45;&gt; {c}", "&lt;d&gt;"]) {
    expect(output).toContain(`>${text}</text>`);
  }
});

test("go tool pprof shows the functions' values", RELEASE, () => {
  needs(findOnPath("go"), "go");
  const top = run("go", "tool", "pprof", "-top", exported(withFractions(), "pprof"));
  expect(top).toMatch(/ 61ms +61\.00% +61\.00% +97ms +97\.00% +solve\n/);
  expect(top).toMatch(/ 8ms +8\.00% .* dot \(inline\)\n/);
});

test("inferno draws whole counts without loss", RELEASE, () => {
  needs(findOnPath("inferno-flamegraph"), "inferno-flamegraph");
  const svg = run("inferno-flamegraph", exported(withFractions(), "folded", "--whole-counts"));
  expect(svg).toContain("<title>all (100,000,000 samples, 100%)");
  expect(svg).toContain("<title>solve (97,000,000 samples, 97.00%)");
});

test("Hatchet reads the database", RELEASE, () => {
  const python = join(pythonEnvironment("bench", ["-r", "bench/requirements.txt"]), "python");
  const script = `import sys, hatchet
frame = hatchet.GraphFrame.from_hpctoolkit(sys.argv[1]).dataframe
print(frame[["name", sys.argv[2]]].to_json(orient="values"))`;
  const read = (input, column) => {
    run("tar", "-xf", exported(input, "hatchet"), "-C", scratch(""));
    return JSON.parse(run(python, "-c", script, scratch("database"), column));
  };
  expect(read(SOLVER, "time (inc)")).toEqual(
    expect.arrayContaining([
      ["8:solve", 97],
      ["26:dot", 8],
      ["28:MPI_Wait", 16],
      ["31:MPI_Wait", 12],
    ]),
  );
  const real = corpus("hpctoolkit/v4-lulesh-mpi");
  const { rows, metrics } = report(real);
  const values = read(real, `${metrics[0].name} (I)`.replace("CPUTIME (sec) (I)", "time (inc)"));
  expect(values).toHaveLength(rows.length - 1);
});
