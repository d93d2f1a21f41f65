// The summary, the map of ranks, notes, and the report.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { callscope, corpus } from "../support/command";
import { expect, scratch, test } from "../support/page";

const BEFORE = "recordings/mpi/before-np4";

test("the summary heads the findings, and a click collapses all of MPI", async ({
  page,
  viewer,
}) => {
  await viewer.open(corpus(BEFORE));
  const list = page.getByRole("complementary", { name: "Findings" });
  await expect(list).toContainText("The run uses 40%");
  await expect(viewer.findings).toHaveCount(2);
  await viewer.tab("Bottom-up").click();
  await expect(viewer.row("opal_progress")).toBeVisible();
  await list.getByTitle("Collapse MPI").click();
  await expect(viewer.row("opal_progress")).toHaveCount(0);
  // All of its cost is now its own.
  await expect(viewer.row("PMPI_Allreduce")).toContainText(/2\.44 s.*2\.44 s/);
});

test("efficiencies follow the row and the range, and a group is compared with the rest", async ({
  page,
  viewer,
}) => {
  await viewer.open(corpus(BEFORE));
  await viewer.tab("Summary").click();
  const balance = page.getByRole("row", { name: "Load balance" });
  await viewer.row("sweep").click();
  // Its max is 2.05 times its mean.
  await expect(balance).toContainText(/5\d\.\d%48\.9%/);
  await viewer.button("ranks 1, 2").click();
  await expect(page.getByText("mean of rank 1-2 against the mean of the others")).toBeVisible();
  await expect(viewer.row("sweep")).toContainText(/^sweep.*79\d ms.*38\d ms/);

  await viewer.button("Back to all ranks").click();
  await viewer.tab("Trace").click();
  await viewer.command("Trace: Zoom in");
  await page.getByRole("button", { name: /Compute the tables|Profile this range/ }).click();
  await viewer.tab("Summary").click();
  await expect(page.locator(".summary-pane")).toContainText("a range of 26.3 s");
});

test("notes and chosen findings travel in the link and the copy, and make the command's report", async ({
  page,
  viewer,
}) => {
  const text = '<img src=x onerror="alert(1)">\n# Look';
  const add = async (words) => {
    await page.getByLabel("New note").fill(words);
    await viewer.button("Add note").click();
    await expect(page.getByLabel("New note")).toHaveValue("");
  };
  await viewer.open(corpus(BEFORE));
  await viewer.button("Notes").click();
  await viewer.row("diagnostics").click();
  await add(text);
  await expect(viewer.row("diagnostics").getByTitle("# Look")).toBeVisible();
  const finding = await viewer.showFinding("MPI_Bcast");
  await finding.getByRole("button", { name: "Add to the report" }).click();
  await viewer.tab("Trace").click();
  await viewer.command("Trace: Zoom in");
  await add("The middle");
  await expect(page.locator(".trace-note")).toHaveAttribute("title", "The middle");
  await expect.poll(() => viewer.addressed()?.settings.notes?.length).toBe(3);

  const flags = [corpus(BEFORE), "--state", page.url()];
  for (const [format, title] of Object.entries({ html: "HTML", markdown: "Markdown" })) {
    const saved = readFileSync(await (await viewer.download(viewer.button(title))).path(), "utf8");
    expect(saved).toBe(callscope("summary", ...flags, "--format", format).stdout);
    expect(saved.match(/data:image\/svg/g)).toHaveLength(3);
    expect(saved).toMatch(/Bcast waits for checksum/);
    expect(saved).not.toMatch(/Allreduce waits|(?<!\\)<img src=x|^# Look/m);
  }

  callscope("export", ...flags, "--to", "html", "--out", scratch("copy.html"));
  await page.goto(pathToFileURL(scratch("copy.html")).href);
  await expect(page.getByLabel("The note on diagnostics", { exact: true })).toHaveValue(text);
  await page.getByTitle("Show its view").first().click();
  await expect(viewer.selected).toHaveText("diagnostics");
});
