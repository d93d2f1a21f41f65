// The page outlives its core.

import { fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

test("after a trap, the worker restarts and the view comes back", async ({ page, viewer }) => {
  await viewer.open(fixture("solver.xml"));
  await viewer.tab("Bottom-up").click();
  await viewer.row("MPI_Wait").click();
  await expect(viewer.selected).toHaveText("MPI_Wait");
  await expect.poll(() => JSON.stringify(viewer.addressed())).toContain("MPI_Wait");
  await viewer.press("Shift+C", "Escape");
  const [worker] = page.workers();
  // The worker calls the core through this.
  await worker.evaluate(() => {
    Reflect.apply = () => {
      throw new WebAssembly.RuntimeError("panicked at a.rs:1");
    };
  });
  await viewer.tab("Flat").click();
  await expect(viewer.alert).toContainText("It was started again");
  await expect(viewer.alert).toContainText("a fault in Callscope: panicked at a.rs:1");
  await expect(viewer.alert).not.toContainText("memory");
  await expect(viewer.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");
  await expect(viewer.selected).toHaveText("MPI_Wait");
  expect(page.workers()).not.toContain(worker);
  await viewer.tab("Flat").click();
  await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");
});

test("a profile that needs more than all memory is refused, and what was open stays", {
  tag: "@release",
}, async ({ page, viewer }) => {
  await viewer.open(fixture("solver.folded"));
  await page.evaluate(() => {
    // 6,000 different names of 900 kB, which take no room here: one Blob, many times over.
    const name = new Blob(["x".repeat(900_000)]);
    const lines = Array.from({ length: 6000 }, (_, n) => [`main;${n}`, name, " 1\n"]);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["main 1\n", ...lines.flat()], "huge.folded"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await expect(viewer.alert).toContainText("4 GiB of memory", { timeout: 100_000 });
  await viewer.tab("Bottom-up").click();
  await expect(viewer.row("kernel")).toContainText("60.0%");
});

test("a profile past a limit is refused by that limit", async ({ viewer }) => {
  await viewer.pick(scratch("long.folded", `main 1\nmain;${"x".repeat(2 ** 20 + 1)} 1\n`));
  await expect(viewer.alert).toContainText("1048577 bytes in one name");
});
