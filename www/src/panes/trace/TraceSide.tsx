/**
 * Beside the trace: the minimap, the call stack at the crosshair, and the functions in the picture.
 */

import { useLayoutEffect, useRef } from "preact/hooks";
import { drag } from "../../page/gestures";
import { useSize } from "../../page/hooks";
import { longestSpelling } from "../../page/names";
import { act } from "../../page/store";
import { timeIn } from "./axis";
import { ColourList } from "./ColourList";
import { type CellColours, hatching, IDLE } from "./cell-colours";
import { contextFor, outline } from "./paint";
import { change, type Interval, moveTo, type Viewport } from "./viewport";

interface SideProps {
  colours: CellColours;
  viewport: Viewport;
}

const LONGEST_NAME = 40;

function Minimap({ colours, viewport }: SideProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  const { duration, laneCount, rasters } = colours.picture;
  useLayoutEffect(() => {
    const [context, image] = [
      canvas.current && contextFor(canvas.current, width, height),
      colours.image(rasters[3]),
    ];
    if (!context || !image) return;
    context.fillStyle = hatching(context);
    context.fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width, height);
    outline(
      context,
      viewport.range.map((time) => (time / duration) * width),
      viewport.lanes.map((lane) => (lane / laneCount) * height),
    );
  });
  const press = (event: PointerEvent) => {
    const around = ([from, to]: Interval, middle: number): Interval => [
      middle - (to - from) / 2,
      middle + (to - from) / 2,
    ];
    const { offsetX, offsetY } = event;
    const move = (x: number, y: number) =>
      moveTo({
        range: around(viewport.range, ((offsetX + x) / width) * duration),
        lanes: around(viewport.lanes, ((offsetY + y) / height) * laneCount),
      });
    move(0, 0);
    drag(event, move);
  };
  return (
    <canvas
      ref={canvas}
      class="minimap"
      role="img"
      aria-label="The whole trace, with the part that is shown"
      onPointerDown={press}
    />
  );
}

function EventDetails({ colours, viewport }: SideProps) {
  const { event, frames = [], durations = [] } = colours.picture.crosshair ?? {};
  const [, , number] = frames[event?.frame ?? -1] ?? [];
  if (!event || number === undefined) return null;
  const facts = [
    ["Starts at", timeIn(viewport.range, event.span[0])],
    ["Lasts", durations[event.frame]],
    ...(event.arguments ?? [["Arguments", "reading…"]]),
  ];
  return (
    <section aria-label="Event">
      <h3 title={colours.caption(number).name}>
        {longestSpelling(colours.caption(number), ({ length }) => length <= LONGEST_NAME)}
      </h3>
      <dl class="event-facts">
        {facts.flatMap(([name, value], row) => [
          <dt key={`name ${row}`}>{name}</dt>,
          <dd key={`value ${row}`}>{value}</dd>,
        ])}
      </dl>
    </section>
  );
}

export function TraceSide({ colours, viewport }: SideProps) {
  const { picture } = colours;
  const { crosshair, depth, isLit, stacksTitle, generation } = picture;
  const named = (number: number) => (
    <>
      <i
        class={number === IDLE ? "swatch idle" : "swatch"}
        style={{ backgroundColor: colours.colour(number), visibility: isLit ? "hidden" : "" }}
      />
      <span class="label" title={colours.caption(number).name}>
        {longestSpelling(colours.caption(number), ({ length }) => length <= LONGEST_NAME)}
      </span>
    </>
  );
  const choose = async (level: number, node: number) => {
    await change({ depth: level });
    await act({ type: "selectNode", node, generation });
  };
  return (
    <aside class="trace-side" aria-label="About the trace">
      <Minimap colours={colours} viewport={viewport} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div class="side-list" tabIndex={0}>
        <section aria-label="Call stack">
          <h3>
            {crosshair
              ? `${stacksTitle} at ${timeIn(viewport.range, crosshair.time)}`
              : "Click in the picture to see a call stack."}
          </h3>
          {crosshair?.frames.map(([level, node, number], frame) => (
            <button
              type="button"
              class="side-line"
              key={level}
              aria-current={level === depth}
              onClick={() => choose(level, node)}
            >
              {named(number)}
              <span class="fact-name">{crosshair.durations[frame] || level}</span>
            </button>
          ))}
          {crosshair?.state !== undefined && crosshair.node === undefined && (
            <p class="side-line">{named(crosshair.state)}</p>
          )}
          {crosshair?.place && <p class="trace-place">{crosshair.place}</p>}
        </section>
        <EventDetails colours={colours} viewport={viewport} />
        <ColourList colours={colours} />
      </div>
    </aside>
  );
}
