/** What wheel and keys do to the trace. */

import type { TracePicture } from "../../../pkg/callscope";
import type { Layout } from "./layout";
import {
  at,
  change,
  moveTo,
  point,
  scaled,
  scaledLanes,
  settings,
  shareOf,
  shifted,
  titleOf,
  viewportOf,
} from "./viewport";

export function onWheel(
  event: WheelEvent,
  picture: TracePicture,
  { left, width, bands }: Layout,
): void {
  event.preventDefault();
  const { range, lanes } = viewportOf(picture);
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [x, y] = [event.deltaX * unit, event.deltaY * unit];
  // A pinch on a touchpad comes as small steps with Ctrl.
  const factor = Math.exp(Math.min(Math.max(y * (event.ctrlKey ? 0.01 : 0.003), -0.5), 0.5));
  if (event.shiftKey || Math.abs(x) > Math.abs(y)) {
    moveTo({ range: shifted(range, (x || y) / width), lanes });
  } else if (event.altKey || event.offsetX < left) {
    const share = Math.min(Math.max((event.offsetY - bands[0].top) / bands[0].height, 0), 1);
    moveTo({ range, lanes: scaledLanes(lanes, factor, share) });
  } else {
    moveTo({ range: scaled(range, factor, (event.offsetX - left) / width), lanes });
  }
}

export function onKey(event: KeyboardEvent, picture: TracePicture): void {
  const { range, lanes } = viewportOf(picture);
  const [{ crosshair, rows }, depth] = [picture, settings().depth ?? picture.depth];
  const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0;
  const down = { ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0;
  const pointed = crosshair ? shareOf(range, crosshair.time) : -1;
  const share = pointed >= 0 && pointed <= 1 ? pointed : 0.5;
  const movePoint = () => {
    const own = rows.findLastIndex(({ lane }) => lane <= (crosshair?.lane ?? lanes[0]));
    const row = rows[Math.min(Math.max(own + down, 0), rows.length - 1)];
    if (row) point(titleOf(row), at(range, Math.min(Math.max(share + across / 200, 0), 1)));
  };
  const pan = () =>
    moveTo({
      range: shifted(range, across / 5),
      lanes: shifted(lanes, down * Math.max(1 / 5, 1 / (lanes[1] - lanes[0]))),
    });
  const zoomIn = () => moveTo({ range: scaled(range, 0.5, share), lanes });
  const showAll = () => change({ range: undefined, lanes: undefined });
  const actions: Record<string, (() => unknown) | undefined> = {
    "+": zoomIn,
    "=": zoomIn,
    "-": () => moveTo({ range: scaled(range, 2, share), lanes }),
    PageUp: () => moveTo({ range, lanes: scaledLanes(lanes, 0.5) }),
    PageDown: () => moveTo({ range, lanes: scaledLanes(lanes, 2) }),
    "[": () => change({ depth: Math.max(depth - 1, 1) }),
    "]": () => change({ depth: depth + 1 }),
    "0": showAll,
    // While there is a light or a crosshair, Escape goes on to the command that clears them.
    Escape: picture.isLit || crosshair ? undefined : showAll,
    Enter: movePoint,
  };
  const action = across || down ? (event.shiftKey ? movePoint : pan) : actions[event.key];
  // Some keyboards have their brackets under AltGr, which comes as Ctrl and Alt together.
  if (!action || event.metaKey || event.ctrlKey !== event.altKey) return;
  event.preventDefault();
  action();
}
