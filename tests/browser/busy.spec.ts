// What the user does while the worker is busy, when the page still shows an earlier view.

import { fixture } from "../support/command";
import { expect, scratch, test } from "../support/page";

/**
 * Holds back the worker's replies while `act` runs. `act` gets a function that waits until the
 * worker has built a new tree, which the page then knows nothing of.
 */
async function whileBusy(page, act) {
  const worker = page.workers().at(-1);
  await worker.evaluate(() => {
    const [post, held] = [self.postMessage, []];
    self.postMessage = (reply) => held.push(reply);
    self.hasNewTree = () => held.some(({ result }) => result?.overview);
    self.release = () => {
      self.postMessage = post;
      for (const reply of held) self.postMessage(reply);
    };
  });
  await act(() => expect.poll(() => worker.evaluate(() => self.hasNewTree())).toBe(true));
  await worker.evaluate(() => self.release());
}

/** Calls are answered in order, so all earlier actions are shown once this last one is. */
async function settle(viewer) {
  await viewer.tab("Flat").click();
  await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");
}

const pressed = (viewer, name, isPressed = true) =>
  expect(viewer.button(name)).toHaveAttribute("aria-pressed", String(isPressed));
const steps = (page) => page.getByRole("list", { name: "Transforms" }).getByRole("listitem");

test.describe("during a slow Hide", () => {
  /** Hides `first`, which gives each later row the id of its neighbour. */
  async function duringHide(page, viewer, act) {
    const stacks = "main;first 40\nmain;second 30\nmain;third 20\nmain;fourth 10\n";
    await viewer.open(scratch("run.folded", stacks));
    await viewer.row("first").click();
    await expect(viewer.selected).toHaveText("first");
    await whileBusy(page, async (newTree) => {
      await viewer.command("row hide its cost", "Hide: its cost");
      await newTree();
      await act();
    });
    await expect(viewer.row("first")).toHaveCount(0);
  }

  test("a click selects the row that was clicked", async ({ page, viewer }) => {
    await duringHide(page, viewer, () => viewer.row("second").click());
    await expect(viewer.selected).toHaveText("second");
  });

  test("a double click zooms to the box that was clicked", async ({ page, viewer }) => {
    await duringHide(page, viewer, async () => viewer.flame.dblclick(await viewer.box(2, 0.55)));
    await expect(page.locator(".crumb").last()).toHaveText("second");
  });

  test("undo takes back the Hide alone, and redo brings it again", async ({ page, viewer }) => {
    await viewer.open(scratch("run.folded", "main;first 40\nmain;second 30\n"));
    await viewer.press("i");
    await viewer.row("first").click();
    await expect(viewer.selected).toHaveText("first");
    await whileBusy(page, async (newTree) => {
      await viewer.command("row hide its cost", "Hide: its cost");
      await newTree();
      await viewer.press("Control+z");
    });
    await expect(viewer.button("Redo")).toBeEnabled();
    await expect(steps(page)).toHaveCount(0);
    await expect(viewer.selected).toHaveText("first");
    await viewer.press("Control+y", "Control+z", "Control+y");
    await expect(viewer.button("Redo")).toBeDisabled();
    await expect(steps(page)).toHaveCount(1);
    await pressed(viewer, "Inverted");
  });

  test("the row menu acts on the row that was clicked", async ({ page, viewer }) => {
    await duringHide(page, viewer, () => viewer.row("second").click({ button: "right" }));
    await page.getByRole("menuitem", { name: "Drop" }).click();
    await expect(viewer.labels).toHaveText(["<total>", "main", "third", "fourth"]);
  });
});

test.describe("no change of a setting is lost", () => {
  test.beforeEach(({ viewer }) => viewer.open(fixture("synthetic-v4")));

  test("in the sort", async ({ page, viewer }) => {
    await whileBusy(page, () => viewer.press("s", "s"));
    await settle(viewer);
    await expect(page.locator("[aria-sort=descending]")).toContainText("Inclusive");
  });

  test("in the flame graph", async ({ page, viewer }) => {
    await whileBusy(page, () => viewer.press("i", "l"));
    await settle(viewer);
    await pressed(viewer, "Inverted");
    await pressed(viewer, "Loops and lines");
  });

  test("when a key is pressed twice", async ({ page, viewer }) => {
    await whileBusy(page, () => viewer.press("i", "i", "v", "v", "r", "r"));
    await settle(viewer);
    const states = ["Inverted", "Code", "Ranks"].map((name) =>
      viewer.button(name).getAttribute("aria-pressed"),
    );
    expect(await Promise.all(states)).toEqual(["false", "false", "false"]);
  });

  test("in the source code", async ({ page, viewer }) => {
    await viewer.press("v");
    await expect(viewer.button("All paths")).toBeVisible();
    await whileBusy(page, async () => {
      await viewer.button("All paths").click();
      await viewer.press("v");
    });
    await settle(viewer);
    await viewer.press("v");
    await pressed(viewer, "All paths");
  });

  test("in the call graph", async ({ page, viewer }) => {
    await viewer.tab("Call graph").click();
    const size = page.getByLabel("Functions in the graph");
    await expect(size).toBeVisible();
    await whileBusy(page, async () => {
      await viewer.button("Around the selection").click();
      await size.selectOption("10");
    });
    await settle(viewer);
    await expect(size).toHaveValue("10");
    await pressed(viewer, "Around the selection");
  });

  test("in the trace, after an undo", async ({ page, viewer }) => {
    await viewer.tab("Trace").click();
    await expect(page.getByRole("application")).toHaveAttribute("aria-busy", "false");
    await expect.poll(() => viewer.addressed()?.settings.pane).toBe("trace");
    await page.getByRole("application").press("+");
    await expect.poll(() => viewer.addressed().settings.trace.range).not.toBeNull();
    await whileBusy(page, async (newTree) => {
      await viewer.press("Control+z");
      await newTree();
      await page.getByLabel("Depth").fill("2");
    });
    await expect.poll(() => viewer.addressed().settings.trace.depth).toBe(2);
    expect(viewer.addressed().settings.trace.range).toBeNull();
  });
});

test.describe("no change of the setup is lost", () => {
  test("when two sources are unticked", async ({ page, viewer }) => {
    await viewer.open(fixture("synthetic-v4"));
    await viewer.press("r");
    const source = (rank) => page.getByRole("checkbox", { name: `rank ${rank}` });
    await expect(source(0)).toBeChecked();
    await whileBusy(page, async () => {
      await source(0).click();
      await source(1).click();
    });
    await expect(page.getByText("2 of 2 ranks count")).toBeVisible();
  });

  test("when two steps are removed", async ({ page, viewer }) => {
    await viewer.open(fixture("solver.xml"));
    for (const [count, step] of [
      "Collapse all recursion",
      "Fold all inlined",
      "Prune below 5",
    ].entries()) {
      await viewer.command(step);
      await expect(steps(page)).toHaveCount(count + 1);
    }
    await whileBusy(page, async () => {
      await steps(page).nth(0).getByRole("button").click();
      await steps(page).nth(1).getByRole("button").click();
    });
    await expect(steps(page)).toHaveText([/Prune/]);
  });

  test("when inputs are moved, removed and renamed", async ({ page, viewer }) => {
    await viewer.open(...["a", "b", "c"].map((name) => scratch(name, "main;x 1\n")));
    await viewer.button("Compare").click();
    await viewer.press("Shift+I");
    const inputs = page.getByRole("dialog").locator("tbody tr");
    await expect(inputs).toHaveCount(3);
    await whileBusy(page, async () => {
      await page.getByLabel("Move c up").click();
      await inputs.nth(0).getByRole("button", { name: "Remove" }).click();
      await page.getByLabel("Name of b").fill("tuned");
      await viewer.press("Enter");
    });
    await expect
      .poll(() => viewer.addressed()?.setup)
      .toMatchObject({
        inputs: [{ id: "a", removed: true }, { id: "c" }, { id: "b" }],
        runs: [{ id: "b", name: "tuned" }],
      });
  });

  test("when it follows an undo", async ({ page, viewer }) => {
    await viewer.open(fixture("synthetic-v4"));
    await viewer.press("r");
    await expect.poll(() => viewer.addressed()?.settings.sources_pane).toBe(true);
    await page.getByRole("checkbox", { name: "rank 0" }).click();
    await expect.poll(() => viewer.addressed().setup?.excluded).toHaveLength(1);
    await whileBusy(page, async (newTree) => {
      await viewer.press("Control+z");
      await newTree();
      await page.getByLabel("Count idle").click();
    });
    await expect.poll(() => viewer.addressed().setup?.countsIdle).toBe(true);
    await expect(page.getByText("4 of 4 ranks count")).toBeVisible();
  });
});
