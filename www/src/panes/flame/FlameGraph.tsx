import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Action, Picture } from "../../../pkg/callscope";
import { useAnswerAhead } from "../../page/answers-ahead";
import { useAnswer, useSize } from "../../page/hooks";
import { hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { act, rebuilds } from "../../page/store";
import { isDark } from "../../page/theme";
import { type Point, placeAt } from "../../ui/controls";
import { DetailsView } from "../../ui/details";
import { openRowMenu } from "../../ui/RowMenu";
import { type Box, boxAt, boxesOf, LEVEL_HEIGHT, neighbour } from "./boxes";
import { Differences } from "./Differences";
import { legend } from "./FlameTools";
import { paint } from "./paint";

/** Levels are fetched in blocks of this many, with a spare block above and below, for scrolling. */
const SPARE_LEVELS = 32;

const PICTURE = { method: "picture", suitsPreview: true } as const;
const DETAILS = { method: "details", suitsPreview: true, startsWork: false } as const;

export function FlamePane(props: ViewProps) {
  return (
    <div class="flame-and-notes">
      <FlameGraph {...props} />
      {props.screen.differences.length > 0 && (
        <Differences differences={props.screen.differences} />
      )}
    </div>
  );
}

function FlameGraph({ opened: { core }, screen }: ViewProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const [pointer, setPointer] = useState<Point>();
  const shape = screen.flameShape;

  const firstLevel =
    Math.max(Math.floor(scrollTop / LEVEL_HEIGHT / SPARE_LEVELS) - 1, 0) * SPARE_LEVELS;
  const levelCount = Math.ceil(height / LEVEL_HEIGHT) + 3 * SPARE_LEVELS;
  const key = `${rebuilds.value} ${screen.flameKey}`;
  const request = { width, firstLevel, levelCount };
  const graphOf = (picture: Picture) => ({ ...picture, boxes: boxesOf(picture), shape, key });
  // After any other action, the table's answer is the more urgent.
  const isZoom = ({ type }: Action) => type === "zoom" && width > 0;
  const ahead = useAnswerAhead(screen, { method: "picture", args: [request] }, isZoom);
  const graph = useAnswer(
    async () => {
      if (width === 0) return undefined;
      // The table may ask in the same render.
      await Promise.resolve();
      return graphOf(await core.ask(PICTURE, request));
    },
    [key, width, firstLevel, levelCount],
    useMemo(() => ahead && graphOf(ahead), [ahead]),
  );
  useLayoutEffect(() => {
    if (graph) legend.value = graph.legend;
  }, [graph]);
  const boxes = graph?.boxes ?? [];

  const isSearching = screen.matches !== undefined;
  useLayoutEffect(() => {
    if (!canvas.current || !graph) return;
    paint(canvas.current, { boxes, width, height, scrollTop, isDark: isDark.value, isSearching });
    hasDrawn("picture");
  }, [graph, height, scrollTop, isDark.value]);
  useLayoutEffect(() => {
    const tops = boxes.filter((box) => box.isSelected).map((box) => box.level * LEVEL_HEIGHT);
    const isSeen = tops.some((top) => top >= scrollTop && top + LEVEL_HEIGHT <= scrollTop + height);
    if (tops.length > 0 && !isSeen)
      scroller.current?.scrollTo({ top: Math.min(...tops) - height * 0.6 });
  }, [graph?.key]);

  const under = ({ x, y }: Point): Box | undefined => {
    const { left = 0, top = 0 } = canvas.current?.getBoundingClientRect() ?? {};
    return boxAt(boxes, Math.floor((y - top + scrollTop) / LEVEL_HEIGHT), (x - left) / width);
  };
  const hovered = pointer && under(pointer);
  const details = useAnswer(
    () => hovered && graph && core.ask(DETAILS, graph.shape, hovered.row, hovered.generation),
    [hovered],
  );

  const choose = (box: Box | undefined, type: "select" | "zoom") => {
    if (!box || !graph) return;
    const { row, generation } = box;
    act({ type: box.isAboveZoom ? "zoom" : type, shape: graph.shape, row, generation });
  };
  // A double click zooms to what its first click hit, even if the graph has moved since.
  const pressed = useRef<Box>(undefined);
  const onKeyDown = (event: KeyboardEvent) => {
    const from = boxes.find((box) => box.isSelected) ?? boxes.find((box) => !box.isAboveZoom);
    if (event.key === "Enter") choose(from, "zoom");
    else if (event.key === "Escape") act({ type: "zoom", shape, row: 0 });
    else if (event.key.startsWith("Arrow") && !event.altKey)
      choose(from && neighbour(boxes, from, event.key), "select");
    else return;
    event.preventDefault();
  };

  const hasCost = !graph || graph.levelCount > 1 || screen.selection.inclusive?.percent;
  return (
    <div
      ref={scroller}
      id="flame"
      class="flame"
      role="application"
      aria-label="Flame graph. Arrow keys move between boxes, and Enter zooms."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: an application handles its own keys
      tabIndex={0}
      onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${Math.max((graph?.levelCount ?? 0) * LEVEL_HEIGHT, height)}px` }}>
        <canvas
          ref={canvas}
          style={{ width: `${width}px`, height: `${height}px`, cursor: hovered ? "pointer" : "" }}
          onPointerMove={setPointer}
          onPointerLeave={() => setPointer(undefined)}
          onClick={(event) => {
            if (event.detail > 1) return;
            pressed.current = under(event);
            choose(pressed.current, "select");
          }}
          onDblClick={() => choose(pressed.current, "zoom")}
          onContextMenu={(event) => {
            if (!under(event)) return;
            choose(under(event), "select");
            setPointer(undefined);
            openRowMenu(event);
          }}
        />
      </div>
      {!hasCost && (
        <p class="flame-empty">There is no cost to draw here. The table still shows the tree.</p>
      )}
      {pointer && hovered && details && (
        <div
          role="tooltip"
          class="tooltip"
          ref={(tip) => void (tip && placeAt(tip, { x: pointer.x + 14, y: pointer.y + 18 }))}
        >
          <DetailsView details={details} exact={false} />
        </div>
      )}
    </div>
  );
}
