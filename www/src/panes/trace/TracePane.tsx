import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { TracePicture } from "../../../pkg/callscope";
import { drag, pinch } from "../../page/gestures";
import { useAnswer, useSize } from "../../page/hooks";
import { hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { act } from "../../page/store";
import { isDark } from "../../page/theme";
import { type Point, placeAt } from "../../ui/controls";
import { timeIn } from "./axis";
import { CellColours } from "./cell-colours";
import { onKey, onWheel } from "./gestures";
import { type Hit, hit, layOut } from "./layout";
import { contextFor, outline, paint } from "./paint";
import { drawn } from "./png";
import { TraceSide } from "./TraceSide";
import { NoTrace, TraceStatus } from "./TraceTools";
import {
  at,
  change,
  type Interval,
  isPointing,
  latestPicture,
  moveTo,
  point,
  scaled,
  shareOf,
  shifted,
  titleOf,
  viewportOf,
} from "./viewport";

/** At most this many bytes are downloaded for a picture, until the user asks for all of it. */
const HOSTED_BUDGET = 10e6;
/** A press that moves by fewer pixels than this is a click, not a drag. */
const CLICK_TOLERANCE = 4;

/** The core's latest answer, and the latest that has something to draw. */
function usePictures(
  { opened, screen }: ViewProps,
  width: number,
  height: number,
  budget: number | undefined,
) {
  const latest = useAnswer(async () => {
    if (width <= 1) return undefined;
    const isAsked = isPointing.value;
    const picture = await opened.core.ask("trace", { width, height, budget, isPointing: isAsked });
    const { crosshair, generation } = picture;
    if (
      isAsked &&
      crosshair?.state !== undefined &&
      crosshair.time === screen.trace.crosshair?.[1]
    ) {
      await act({ type: "selectNode", node: crosshair.node ?? 0, generation });
      isPointing.value = false;
    }
    return picture;
  }, [screen, width, height, budget]);
  const kept = useRef<TracePicture>(undefined);
  if (latest && (latest.rows.length > 0 || !latest.isBusy)) kept.current = latest;
  useLayoutEffect(() => {
    latestPicture.value = latest;
    if (kept.current) hasDrawn("picture");
  }, [latest]);
  useEffect(() => {
    return () => {
      latestPicture.value = undefined;
    };
  }, []);
  return [latest, kept.current?.rows.length ? kept.current : undefined];
}

export function TracePane({ opened, screen }: ViewProps) {
  const [box, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  const { width, height } = useSize(box);
  const layout = layOut(width, height);
  const [lines] = layout.bands;
  const [budget, setBudget] = useState(
    opened.inputs.addresses.length > 0 ? HOSTED_BUDGET : undefined,
  );
  const [latest, picture] = usePictures({ opened, screen }, layout.width, lines.height, budget);

  const colours = useMemo(
    () => picture && new CellColours(picture, isDark.value),
    [picture, isDark.value],
  );
  const viewport = latest && viewportOf(latest);
  const [pointer, setPointer] = useState<PointerEvent>();
  const [marked, setMarked] = useState<[Interval, Interval]>();

  useLayoutEffect(() => {
    const context = canvas.current && contextFor(canvas.current, width, height);
    drawn.scene = colours && viewport && { colours, viewport, layout };
    if (context && drawn.scene) paint(context, drawn.scene);
    if (context && marked) outline(context, ...marked);
  }, [colours, `${viewport?.range} ${viewport?.lanes}`, width, height, marked]);

  const under = (place: Point) => picture && viewport && hit(picture, viewport, layout, place);
  const click = ({ band, time, row }: Hit, { rows, stacksTitle, firstLevel }: TracePicture) => {
    if (band === 1) change({ depth: firstLevel + row });
    point(band === 0 && rows[row] ? titleOf(rows[row]) : stacksTitle, time);
  };
  const press = (event: PointerEvent) => {
    const start = { x: event.offsetX, y: event.offsetY };
    const pressed = under(start);
    if (event.button !== 0 || !pressed || !viewport || !picture) return;
    box.current?.focus();
    const span = (from: number, by: number): Interval => [
      from + Math.min(by, 0),
      from + Math.max(by, 0),
    ];
    let area: [Interval, Interval] | undefined;
    const move = (x: number, y: number) => {
      if (!area && Math.hypot(x, y) < CLICK_TOLERANCE) return;
      // A horizontal drag marks a range of time in all lines.
      const isFlat = pressed.band > 0 || Math.abs(y) < 2 * CLICK_TOLERANCE;
      area = [span(start.x, x), isFlat ? span(lines.top, lines.height) : span(start.y, y)];
      if (event.shiftKey) setMarked(area);
      else
        moveTo({
          range: shifted(viewport.range, -x / layout.width),
          lanes: shifted(viewport.lanes, pressed.band > 0 ? 0 : -y / lines.height),
        });
    };
    drag(event, move, () => {
      setMarked(undefined);
      if (!area) return click(pressed, picture);
      const part = (whole: Interval, ends: Interval, offset: number, size: number) =>
        ends.map((end) => at(whole, Math.min(Math.max((end - offset) / size, 0), 1))) as Interval;
      const [top, bottom] = part(viewport.lanes, area[1], lines.top, lines.height);
      if (event.shiftKey)
        moveTo({
          range: part(viewport.range, area[0], layout.left, layout.width),
          lanes: [Math.floor(top), Math.ceil(bottom)],
        });
    });
  };

  const hovered =
    pointer && pointer.buttons === 0
      ? under({ x: pointer.offsetX, y: pointer.offsetY })
      : undefined;
  const row = hovered?.band === 0 ? picture?.rows[hovered.row] : undefined;
  return (
    <>
      <div class="trace">
        <div
          ref={box}
          id="flame"
          role="application"
          aria-label="Trace. Arrow keys pan, plus and minus zoom, and Shift with arrows moves the crosshair."
          aria-busy={latest?.isBusy ?? true}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: an application handles its own keys
          tabIndex={0}
          onKeyDown={(event) => picture && onKey(event, picture)}
        >
          <canvas
            ref={canvas}
            style={{ width: `${width}px`, height: `${height}px` }}
            onWheel={(event) => picture && onWheel(event, picture, layout)}
            onPointerDown={press}
            onTouchStart={(event) =>
              viewport &&
              pinch(event, (factor) =>
                moveTo({ ...viewport, range: scaled(viewport.range, 1 / factor) }),
              )
            }
            onPointerMove={setPointer}
            onPointerLeave={() => setPointer(undefined)}
          />
          {viewport &&
            screen.notes.map(({ range, text }, position) => {
              const [from = 1, to = 0] = range?.map((time) => shareOf(viewport.range, time)) ?? [];
              const [left, right] = [Math.max(from, 0), Math.min(to, 1)];
              const place = {
                left: `${layout.left + left * layout.width}px`,
                width: `${(right - left) * layout.width}px`,
              };
              return (
                left < right && <i key={position} class="trace-note" title={text} style={place} />
              );
            })}
          {!picture && <NoTrace picture={latest} />}
        </div>
        <TraceStatus picture={latest} onDrawAll={() => setBudget(undefined)} />
      </div>
      {colours && viewport && !screen.isPattern && (
        <TraceSide colours={colours} viewport={viewport} />
      )}
      {pointer && picture && colours && viewport && hovered?.number !== undefined && (
        <div
          role="tooltip"
          class="tooltip trace-tip"
          ref={(tip) => void (tip && placeAt(tip, { x: pointer.x + 14, y: pointer.y + 18 }))}
        >
          <p class="details-name">{colours.caption(hovered.number).name}</p>
          <p class="fact-name">
            {[
              row && titleOf(row),
              hovered.band === 1 && `depth ${picture.firstLevel + hovered.row}`,
              timeIn(viewport.range, hovered.time),
            ]
              .filter(Boolean)
              .join(" · ")}
          </p>
        </div>
      )}
    </>
  );
}
