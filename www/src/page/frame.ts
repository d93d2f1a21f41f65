/** How the page behaves in an iframe, where history, focus and scrolling belong to another page. */

export const isFramed = parent !== window;

/** Taking the focus unasked would scroll the page around the frame, and interrupt typing there. */
export function focusUnasked(element: HTMLElement | null): void {
  if (!isFramed || document.hasFocus()) element?.focus();
}

/** As `scrollIntoView`, but the page around a frame stays where it is. */
export function reveal(element: Element | null | undefined, inline?: "nearest" | "center"): void {
  if (!element) return;
  if (!isFramed) return void element.scrollIntoView({ block: "nearest", inline });
  const toFit = (before: number, after: number) => Math.min(before, Math.max(after, 0));
  for (let box = element.parentElement; box; box = box.parentElement) {
    const [own, { left, top }] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
    const [before, after] = [own.left - left, own.right - left - box.clientWidth];
    box.scrollBy(
      inline === "center" ? (before + after) / 2 : toFit(before, after),
      toFit(own.top - top, own.bottom - top - box.clientHeight),
    );
  }
}
