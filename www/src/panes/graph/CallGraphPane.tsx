/**
 * The call graph as Graphviz lays it out, and beside it the selected function's callers and
 * callees.
 */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CallGraph, Neighbour } from "../../../pkg/callscope";
import { reveal } from "../../page/frame";
import { drag, pinch } from "../../page/gestures";
import { useAnswer } from "../../page/hooks";
import { loadModule } from "../../page/modules";
import { hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { act } from "../../page/store";
import { counted } from "../../page/wording";
import { Icon } from "../../ui/Icon";
import { openRowMenu } from "../../ui/RowMenu";

function select({ generation }: CallGraph, node: number): void {
  act({ type: "selectNode", node, generation });
}

export function CallGraphPane({ opened: { core }, screen }: ViewProps) {
  const graph = useAnswer(() => core.ask("callGraph"), [screen]);
  const dot = graph?.labelledDot;
  const layout = useAnswer(
    async () => (dot ? { dot, svg: await (await loadModule("graphviz")).layOut(dot) } : undefined),
    [dot],
  );
  const svg = layout?.svg;
  // While Graphviz lays out a new graph, a click is still on the nodes of the one before.
  const drawn = useRef<CallGraph>(undefined);
  if (layout?.dot === dot) drawn.current = graph;
  const scroller = useRef<HTMLDivElement>(null);
  const [scale, setScale] = useState(0.85);
  const picture = () => scroller.current?.querySelector("svg");

  useLayoutEffect(() => {
    if (!svg) return;
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    for (const title of parsed.querySelectorAll("title")) title.textContent = "";
    for (const [node, name, costs] of graph?.vertices ?? []) {
      const vertex = parsed.querySelector(`#n${node}`);
      vertex?.setAttribute("role", "button");
      vertex?.setAttribute("tabindex", "0");
      vertex?.querySelector("title")?.append(`${name}\n${costs}`);
    }
    scroller.current?.replaceChildren(parsed);
    hasDrawn("picture");
  }, [svg]);
  useLayoutEffect(() => {
    const { style, viewBox } = picture() ?? {};
    // Graphviz measures in points, and a point is 4/3 of a CSS pixel.
    if (style && viewBox)
      Object.assign(style, {
        width: `${(viewBox.baseVal.width * scale * 4) / 3}px`,
        height: "auto",
      });
  }, [svg, scale]);
  useLayoutEffect(() => {
    picture()?.querySelector(".selected")?.classList.remove("selected");
    const selected = picture()?.querySelector(`#n${graph?.selected?.[0]}`);
    selected?.classList.add("selected");
    reveal(selected ?? picture()?.querySelector(".node"), selected ? "nearest" : "center");
  }, [svg, graph?.selected?.[0]]);
  useLayoutEffect(() => {
    for (const vertex of picture()?.querySelectorAll(".node") ?? []) {
      vertex.classList.toggle("matched", graph?.matched.includes(Number(vertex.id.slice(1))));
    }
  }, [svg, graph]);

  const choose = ({ target }: Event) => {
    const id = (target as Element).closest(".node")?.id;
    if (id && drawn.current) select(drawn.current, Number(id.slice(1)));
    return id;
  };
  const pan = (event: PointerEvent) => {
    const element = event.currentTarget as HTMLElement;
    const { scrollLeft, scrollTop } = element;
    if (event.target !== element && !(event.target as Element).closest(".node"))
      drag(event, (x, y) => element.scrollTo(scrollLeft - x, scrollTop - y));
  };
  const fit = () => {
    const [{ clientWidth = 1, clientHeight = 1 }, { width = 1, height = 1 }] = [
      scroller.current ?? {},
      picture()?.viewBox.baseVal ?? {},
    ] as [Partial<HTMLElement>, Partial<DOMRect>];
    setScale(0.73 * Math.min(clientWidth / width, clientHeight / height));
  };

  return (
    <>
      <div class="graph">
        {/* biome-ignore lint/a11y/useSemanticElements: it holds a picture, and is no part of a form */}
        <div
          ref={scroller}
          role="group"
          aria-label="Functions and calls"
          onClick={choose}
          onKeyDown={(event) => event.key === "Enter" && choose(event)}
          onContextMenu={(event) => choose(event) && openRowMenu(event)}
          onPointerDown={pan}
          onTouchStart={(event) => pinch(event, (factor) => setScale(scale * factor))}
        />
        <p class="graph-tools">
          {graph ? `${graph.vertices.length} of ${counted(graph.functionCount, "function")}` : ""}
          {screen.crumbs.length > 1 &&
            (screen.view === "bottom-up"
              ? " of the whole profile"
              : ` from ${screen.crumbs.at(-1)?.label} down`)}
          <button
            type="button"
            class="tool"
            aria-label="Smaller"
            onClick={() => setScale(scale / 1.3)}
          >
            −
          </button>
          <button
            type="button"
            class="tool"
            aria-label="Larger"
            onClick={() => setScale(scale * 1.3)}
          >
            +
          </button>
          <button type="button" class="tool" onClick={fit}>
            Fit
          </button>
        </p>
      </div>
      <aside class="side-list" aria-label="Callers and callees">
        {graph?.selected ? (
          <>
            <Neighbours title="Callers" graph={graph} neighbours={graph.callers} />
            <h2 class="side-centre" title={graph.selected[1]}>
              {graph.selectedLabel}
            </h2>
            <Neighbours title="Callees" graph={graph} neighbours={graph.callees} />
          </>
        ) : (
          <p class="fact-name">Select a function to see its callers and callees.</p>
        )}
      </aside>
    </>
  );
}

interface NeighboursProps {
  title: string;
  graph: CallGraph;
  neighbours: Neighbour[];
}

function Neighbours({ title, graph, neighbours }: NeighboursProps) {
  return (
    <section aria-label={title}>
      <h3>{neighbours.length > 0 ? title : `No ${title.toLowerCase()}`}</h3>
      {neighbours.map(({ node, kind, name, label, cost }) => (
        <button
          type="button"
          class="side-line"
          key={node}
          title={name}
          onClick={() => select(graph, node)}
        >
          <Icon name={kind} />
          <span class="label">{label}</span>
          <span class="side-cost">
            {cost.text} <span class="percent">{cost.percent}</span>
          </span>
        </button>
      ))}
    </section>
  );
}
