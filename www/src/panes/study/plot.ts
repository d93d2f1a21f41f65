/** Draws a study with Observable Plot. An offline copy runs this file apart from the page. */

import { areaY, dot, line, type Markish, plot, ruleX, ruleY, text } from "@observablehq/plot";
import type { Point, StudyPicture } from "../../../pkg/callscope";

export const address = import.meta.url;

export interface Look {
  width: number;
  height: number;
  colours: Record<"text" | "muted" | "accent" | "loop" | "page", string>;
}

const [LONGEST_TICK, LETTER] = [24, 6.5];

/** Each run's dot has its position in `data-run`. */
export function draw({ study, plot: points }: StudyPicture, look: Look): SVGSVGElement {
  const { settings, categories, dots, means, curve, yTitle } = points;
  const { width, height, colours } = look;
  const isLog = !!settings.logY && dots.some(({ y }) => y > 0);
  const { model, runs } = study;
  const predicted = model && curve.length > 0 ? curve.slice(-1) : [];
  const path = curve.slice(0, curve.length - predicted.length);
  const floor = isLog ? Math.min(...[...dots, ...path].map(({ y }) => y).filter((y) => y > 0)) : 0;
  const low = (point: Point) => (isLog ? Math.max(point.low, floor / 2) : point.low);
  const steps = study.changes.flatMap(({ configuration }) => means[configuration] ?? []);
  const name = (x: number) => {
    const whole = categories?.[x] ?? "";
    return whole.length > LONGEST_TICK ? `…${whole.slice(1 - LONGEST_TICK)}` : whole;
  };
  const room = Math.max(...(categories ?? []).map((_, x) => name(x).length)) * LETTER + 12;
  const every = Math.ceil(((categories?.length ?? 0) * room) / (width - 90));
  const isLine = !categories || study.configurations.length > 8;
  const marks: (Markish | false)[] = [
    !isLog && !categories && ruleY([0], { stroke: colours.muted }),
    areaY(path, { x: "x", y1: low, y2: "high", fill: colours.accent, fillOpacity: 0.12 }),
    line(path, { x: "x", y: "y", stroke: colours.muted, strokeDasharray: "5 4" }),
    !settings.x && ruleX(steps, { x: ({ x }) => x - 0.5, stroke: colours.loop, strokeWidth: 2 }),
    isLine && !model && line(means, { x: "x", y: "y", sort: "x", stroke: colours.accent }),
    ruleX([...means, ...predicted], { x: "x", y1: low, y2: "high", stroke: colours.text }),
    dots.length > means.length &&
      text(means, { x: "x", y: "y", text: () => "—", fontSize: 22, fill: colours.text }),
    dot(predicted, { x: "x", y: "y", symbol: "diamond", r: 5, stroke: colours.loop }),
    text(predicted, {
      x: "x",
      y: "y",
      text: (point) => `predicted: ${point.text}`,
      textAnchor: "end",
      dx: -10,
      fill: colours.loop,
      stroke: colours.page,
    }),
    dot(dots, {
      x: "x",
      y: "y",
      r: dots.length > 100 ? 2.5 : 4.5,
      stroke: (_, run) => (runs[run]?.outlier ? colours.loop : colours.accent),
      fill: (_, run) => (runs[run]?.configuration === undefined ? colours.page : colours.accent),
      fillOpacity: 0.45,
      title: (point, run) => `${runs[run]?.name}: ${point.text}`,
      render(index, scales, values, dimensions, context, next) {
        const group = next?.(index, scales, values, dimensions, context) ?? null;
        for (const [place, run] of index.entries())
          group?.children[place]?.setAttribute("data-run", `${run}`);
        return group;
      },
    }),
  ];
  const svg = plot({
    width,
    height,
    marginLeft: 56,
    marginTop: 30,
    marginRight: 26,
    marginBottom: 40,
    color: { type: "identity" },
    x: categories
      ? {
          domain: [-0.5, categories.length - 0.5],
          ticks: [...categories.keys()].filter((x) => x % every === 0),
          tickFormat: name,
          label: settings.x || null,
          labelArrow: false,
        }
      : {
          type: settings.logX ? "log" : "linear",
          label: settings.x ?? null,
          tickFormat: settings.logX ? "~s" : undefined,
          inset: 14,
          grid: true,
        },
    y: {
      type: isLog ? "log" : "linear",
      label: yTitle,
      tickFormat: isLog ? "~g" : undefined,
      grid: true,
      nice: true,
      inset: 6,
    },
    marks: marks.filter((mark) => mark !== false),
  }) as SVGSVGElement;
  // The page's security policy allows no style element, and a saved file has no style sheet.
  svg.querySelector("style")?.remove();
  for (const group of svg.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  svg.setAttribute("color", colours.text);
  svg.setAttribute("font-size", "12");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", `${yTitle} of ${study.row}, over the runs`);
  return svg;
}

/** A file that says what it shows, in lines above the plot. */
export function figure(picture: StudyPicture, look: Look, lines: string[]): string {
  const [svg, top] = [draw(picture, look), 18 * lines.length + 8];
  const add = (tag: string, attributes: Record<string, string | number>, content = "") => {
    const element = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.textContent = content;
    svg.prepend(element);
  };
  for (const [row, content] of lines.entries())
    add("text", { x: 8, y: 18 * (row + 1) - top, "text-anchor": "start" }, content);
  add("rect", { y: -top, width: "100%", height: "100%", fill: look.colours.page });
  svg.setAttribute("height", `${look.height + top}`);
  svg.setAttribute("viewBox", `0 ${-top} ${look.width} ${look.height + top}`);
  return new XMLSerializer().serializeToString(svg);
}
