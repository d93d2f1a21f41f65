// `export --to html`.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";
import { folder } from "../support/recordings";
import { database, succeeds } from "../support/sites";

function exported(...args) {
  const { stderr } = succeeds("export", ...args, "--to", "html", "--out", scratch("copy.html"));
  const html = readFileSync(scratch("copy.html"), "utf8");
  const { files } = JSON.parse(/id="offline-copy">(.*)<\/script>/.exec(html)[1]);
  return {
    stderr,
    paths: files.map(({ path }) => path),
    address: pathToFileURL(scratch("copy.html")).href,
  };
}

test("the copy opens from disk with the flags' view, and its lazy panes work", async ({
  page,
  visitor: viewer,
}) => {
  await page.goto(exported(fixture("solver.xml"), "--hide", "solve", "--derive", "two=2").address);
  await expect(viewer.row("main")).toContainText("98.0 s");
  await expect(viewer.row("solve")).toHaveCount(0);
  await expect(page.getByRole("columnheader", { name: "two" }).first()).toBeVisible();
  await viewer.tab("Call graph").click();
  await expect(page.locator("svg .node").first()).toBeVisible();
});

test("it says that it has source files, and can leave them out, of an archive too", () => {
  database("db");
  scratch("db/notes.txt", "private");
  execFileSync("tar", ["-czf", scratch("db.tgz"), "-C", scratch(""), "db"]);
  for (const input of [scratch("db"), scratch("db.tgz")]) {
    const [full, bare] = [exported(input), exported(input, "--no-source")];
    expect(full.stderr).toContain("--no-source");
    expect(full.paths.filter((path) => !bare.paths.includes(path))).toEqual(["db/src/home/main.c"]);
    expect(full.paths.join()).not.toMatch(/notes|test-results/);
  }
});

test("runs that --where leaves out are not in it, and a name stays text", async ({
  page,
  visitor: viewer,
}) => {
  const study = folder("study", {
    "np1/<!--rank0.folded": "main;secret 1\n",
    "np2/<!--rank0.folded": "main 20\n",
    "np2/<!--rank1.folded": "main 22\n",
  });
  const { paths, address } = exported(
    study,
    "--labels",
    "np{ranks}/<!--rank{rank}.folded",
    "--where",
    "ranks=2",
  );
  expect(paths).toEqual([0, 1].map((rank) => `study/np2/<!--rank${rank}.folded`));
  await page.goto(address);
  await expect(viewer.row("main")).toContainText("42");
});

test("without an input it is the viewer alone", async ({ page, visitor: viewer }) => {
  await page.goto(exported().address);
  await viewer.open(fixture("solver.xml"));
  await expect(viewer.row("<total>")).toContainText("100 s");
});
