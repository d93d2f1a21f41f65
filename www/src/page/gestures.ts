/** Dragging and pinching. */

/** Ends the drag that is under way, as if it had never begun. */
let abandonDrag = () => {};

/** Reports how far the pointer has moved from `start`, until its button is released. */
export function drag(
  start: PointerEvent,
  onMove: (x: number, y: number) => void,
  onEnd?: () => void,
): void {
  // A second finger makes a pinch of the first one's drag.
  abandonDrag();
  if (!start.isPrimary) return;
  const [handle, listening] = [start.currentTarget as HTMLElement, new AbortController()];
  const { signal } = listening;
  abandonDrag = () => listening.abort();
  start.preventDefault();
  handle.setPointerCapture(start.pointerId);
  handle.addEventListener(
    "pointermove",
    (event) => onMove(event.clientX - start.clientX, event.clientY - start.clientY),
    { signal },
  );
  const end = () => {
    listening.abort();
    onEnd?.();
  };
  handle.addEventListener("lostpointercapture", end, { signal });
}

function spreadOf({ touches: [a, b] }: TouchEvent): number | undefined {
  return a && b && Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}

/** If `start` has two fingers, reports by which factor they have moved apart since. */
export function pinch(start: TouchEvent, onSpread: (factor: number) => void): void {
  const [first, listening] = [spreadOf(start), new AbortController()];
  if (!first) return;
  const { signal } = listening;
  const move = (event: TouchEvent) => onSpread((spreadOf(event) || first) / first);
  addEventListener("touchmove", move, { signal });
  for (const end of ["touchend", "touchcancel"]) {
    addEventListener(end, () => listening.abort(), { signal });
  }
}
