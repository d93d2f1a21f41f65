// `report --per-source`. The expected numbers are those written into the inputs.

import { readFileSync } from "node:fs";
import { callscope, fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder } from "../support/recordings";
import { succeeds } from "../support/sites";

const HEADING =
  "id,parent,depth,kind,name,file,line,call_line,module,incomplete,apart,run,rank,thread,source";
const run = () =>
  folder("run", { "rank0.folded": "main;=f 3\nmain 1\n", "rank1.folded": "main 5\n" });

test("each rank has its rows, with ids and parents", () => {
  const lines = (...flags) =>
    succeeds("report", run(), "--per-source", ...flags)
      .stdout.trim()
      .split("\n");
  const sparse = [
    `${HEADING},samples inclusive,samples exclusive`,
    "0,,0,root,<total>,,,,,false,false,run,0,,rank 0,4,0",
    "1,0,1,function,main,,,,,false,false,run,0,,rank 0,4,1",
    "2,1,2,function,'=f,,,,,false,false,run,0,,rank 0,3,3",
    "0,,0,root,<total>,,,,,false,false,run,1,,rank 1,5,0",
    "1,0,1,function,main,,,,,false,false,run,1,,rank 1,5,5",
  ];
  expect(lines()).toEqual(sparse);
  expect(lines("--format", "csv", "--zeros")).toEqual([
    ...sparse,
    "2,1,2,function,'=f,,,,,false,false,run,1,,rank 1,0,0",
  ]);
  expect(lines("--hide", "=f")[2]).toBe("1,0,1,function,main,,,,,false,false,run,0,,rank 0,4,4");
  succeeds("export", run(), "--to", "csv", "--per-source", "--out", scratch("out.csv"));
  expect(readFileSync(scratch("out.csv"), "utf8")).toBe(`${sparse.join("\n")}\n`);
});

test("flags that don't go with it are refused", () => {
  for (const flags of [
    "--per-source --stats",
    "--per-source --format json",
    "--per-source --format text",
    "--zeros",
  ]) {
    const { status, stdout, stderr } = callscope(
      "report",
      fixture("solver.xml"),
      ...flags.split(" "),
    );
    expect([status, stdout, stderr]).toEqual([1, "", expect.stringContaining("--per-source")]);
  }
});

test("the page exports the same table, of its open rows", async ({ page, viewer }) => {
  await viewer.open(run());
  const saved = page.waitForEvent("download");
  await viewer.command("Table for each rank");
  const printed = succeeds("report", run(), "--per-source").stdout;
  expect(readFileSync(await (await saved).path(), "utf8")).toBe(printed);
});
