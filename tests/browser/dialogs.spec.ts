import { expect, test } from "../support/page";

test("a dialog opens again at once, before the browser has reported its closing", async ({
  page,
  viewer,
}) => {
  await expect(viewer.button("Choose files")).toBeVisible();
  await viewer.press("?");
  await page.getByRole("dialog").evaluate(async (dialog) => {
    const reported = new Promise((resolve) => dialog.addEventListener("close", resolve));
    dialog.close();
    dispatchEvent(new KeyboardEvent("keydown", { key: "?" }));
    await reported;
    await new Promise(requestAnimationFrame);
  });
  await expect(page.getByRole("dialog")).toBeVisible();
  // This time it has been reported, but the page has not been drawn anew.
  await page.getByRole("dialog").evaluate(async (dialog) => {
    await new Promise((resolve) => {
      dialog.addEventListener("close", resolve);
      dialog.close();
    });
    dispatchEvent(new KeyboardEvent("keydown", { key: "?" }));
    await new Promise(requestAnimationFrame);
  });
  await expect(page.getByRole("dialog")).toBeVisible();
  await viewer.press("Escape");
  await expect(page.locator("dialog")).toHaveCount(0);
});
