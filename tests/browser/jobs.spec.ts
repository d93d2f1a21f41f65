// What users come for, done as a new user would. The figures are from the corpus's expected values.

import { readFileSync } from "node:fs";
import { corpus } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, viewerOf } from "../support/page";

const database = (name) => corpus(`hpctoolkit/${name}`);

for (const [width, height, colorScheme] of [
  [1440, 900, "light"],
  [1024, 700, "dark"],
]) {
  test.describe(`at ${width} x ${height}`, { tag: width === 1024 ? [] : "@release" }, () => {
    test.use({ viewport: { width, height }, colorScheme });

    test.afterEach("no toolbar has a second line", async ({ page }) => {
      for (const bar of await page.locator(".toolbar").all())
        expect((await bar.boundingBox()).height).toBeLessThan(40);
    });

    test("find the hottest loop, and who calls it", async ({ viewer }) => {
      await viewer.open(database("v4-lulesh-mpi"));
      const finding = await viewer.showFinding("mostly in the loop at lulesh.cc:1020");
      await expect(finding).toContainText("Called from CalcHourglassControlForElems.");
      await expect(viewer.selected).toHaveText(/^CalcHourglassControlForElems.*_omp_fn.6/);
      await expect(viewer.selected).toBeInViewport();
      await expect(viewer.rows.filter({ hasText: "._omp_fn.6" }).first()).toContainText("108 s");
    });

    test("find which ranks wait, and for what", async ({ page, viewer }) => {
      await viewer.open(database("v4-lulesh-mpi"));
      const finding = await viewer.showFinding("<omp barrier wait> waits");
      await expect(viewer.selected).toHaveText("<omp barrier wait>");
      await expect(viewer.details).toContainText("183.402666 sec");
      await expect(finding).toContainText("Called from CalcFBHourglassForceForElems");
      await expect(
        viewer.rows.filter({ hasText: /CalcFBHourglass.*782.*96\.3 s/ }),
      ).toBeInViewport();
      // The plot names the same rank as the finding.
      const [, longest] = /Waiting longest.*?: (rank \d+ thread \d+)/.exec(
        await finding.textContent(),
      );
      await viewer.button("Sorted").click();
      await page.locator(".plot").press("ArrowRight");
      await expect(page.locator(".source-plot .plot-text")).toContainText(`${longest}:`);
      await expect(page.locator(".sources")).toContainText("81 of 135");

      await viewer.showPart("<omp barrier wait> waits", "is serial");
      await expect(viewer.selected).toContainText("_int_free");
    });

    test("explain the difference between two runs", async ({ page, viewer }) => {
      const runs = ["fair", "unfair"].map((name) => database(`xml22-stencil-${name}`));
      await viewer.opens(() => viewer.drop(...runs));
      await expect(viewer.findings.first()).toContainText("Regression");
      await expect(await viewer.showFinding("Regression")).toContainText("from 2317 s to 2666 s");
      await expect(viewer.selected).toHaveText("in_place_stencilize_local_array._omp_fn.3");
      await expect(viewer.rows.nth(1)).toContainText("+349 s");

      const finding = await viewer.showFinding("_omp_fn.3 is uneven");
      await expect(finding).toContainText("This is in xml22-stencil-unfair.");
      const factors = [...(await finding.textContent()).matchAll(/([\d.]+) times the mean/g)];
      expect(Number(factors[0][1])).toBeGreaterThan(Number(factors[1][1]));
      await expect(page.getByText("Computed from the trace")).toBeVisible();
      await expect(page.locator(".plot")).toBeInViewport();
    });

    test("find where a program stops scaling", async ({ page, viewer }) => {
      const { functions } = JSON.parse(readFileSync(corpus("scaling/lulesh-weak.study.json")));
      const loss = functions.find(({ name }) => name === "MPI_Allreduce").weak_loss;
      await viewer.open(corpus("scaling/lulesh-weak"));
      const finding = await viewer.showFinding("Scaling loss");
      await expect(finding).toContainText(`MPI_Allreduce loses ${loss.toFixed(1)}%`);
      await expect(finding).toContainText("Called from TimeIncrement.");
      await expect(viewer.selected).toHaveText("MPI_Allreduce");
      const cell = viewer.row("MPI_Allreduce").getByText(`+${loss.toFixed(2)}%`);
      await expect(cell.first()).toBeInViewport({ ratio: 1 });
      await expect(page.locator(".curve text")).toHaveText(["1", "8", "27", "64"]);
    });

    test("rank functions by cycles per instruction", async ({ viewer }) => {
      await viewer.open(database("v4-openmp-inline"));
      await viewer.tab("Bottom-up").click();
      await viewer.command("cycles per", "Derive and sort by: Cycles per instruction");
      await expect(viewer.rows.first()).toContainText((101017054876 / 22006525862).toFixed(2));
      await viewer.command("sort exclusive", "Sort by exclusive");
      await expect(viewer.rows.nth(1)).toContainText("do_spin");
      await expect(viewer.rows.nth(1)).toContainText((104171782 / 9175941).toFixed(1));
      await expect(viewer.rows.nth(2)).toContainText("f._omp_fn.0");
      await expect(viewer.rows.nth(2)).toContainText((100912883092 / 21997349920).toFixed(2));
    });

    test("find why a kernel stalls", async ({ page, viewer }) => {
      await viewer.open(database("v4-gpu-pcsampling"));
      const finding = await viewer.showPart("Idle GPUs", "stall on");
      await expect(finding).toContainText("stall on global memory, most of all in common1.");
      await expect(finding).toContainText("They are at recursion.cu:25");
      await expect(viewer.selected).toHaveText("common1(double volatile*, int)");
      await expect(viewer.details).toContainText("recursion_cu_main7common1EPVdi");
      await expect(viewer.rows.nth(1)).toContainText("50.2 M");
      await viewer.button("Code").click();
      await expect(page.locator(".code-heading span").first()).toHaveText("STL_GMEM");
    });

    test("hand a finding on, as a link and as a figure", async ({
      page,
      visitor: viewer,
      hosts,
      site,
      browser,
    }) => {
      const host = await hosts.faulty(database("v4-lulesh-mpi"), () => false);
      await viewer.opens(() => page.goto(link(site, host)));
      const finding = await viewer.showFinding("<omp barrier wait> waits");
      const sentence = await finding.locator(".finding-message").textContent();
      await viewer.button("Copy its link").click();
      await expect(page.getByText("Link copied")).toBeVisible();

      const colleague = await browser.newPage();
      await colleague.goto(await viewer.clipboard());
      await expect(viewerOf(colleague).selected).toHaveText("<omp barrier wait>");
      await expect(colleague.locator(".finding.open")).toContainText(sentence);
      await expect(colleague.locator(".plot")).toBeVisible();

      const download = await viewer.download(viewer.button("Save as a figure"));
      const svg = readFileSync(await download.path(), "utf8");
      await colleague.goto("about:blank");
      await colleague.setContent(svg);
      for (const text of [sentence, "rank 0", "LagrangeNodal"])
        await expect(colleague.locator("text", { hasText: text }).first()).toBeVisible();
      await colleague.close();
    });
  });
}
