/** The selected row over all runs: a plot, and the runs with their labels. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { StudyPicture } from "../../../pkg/callscope";
import { download } from "../../page/download";
import { useAnswer, useSize } from "../../page/hooks";
import { loadModule } from "../../page/modules";
import { hasDrawn } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { inLightTheme, isDark } from "../../page/theme";
import { themeColour } from "../../ui/colours";
import { Menu, type Point, Popup } from "../../ui/controls";
import { runCommands } from "./actions";
import type { Look } from "./plot";
import { StudyRuns } from "./StudyRuns";
import { AxisChoosers, StudyChoosers } from "./StudyTools";

function look(width: number, height: number): Look {
  const names = ["text", "muted", "accent", "loop", "page"] as const;
  const colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
  return { width, height, colours: colours as Look["colours"] };
}

async function save(picture: StudyPicture, title: string): Promise<void> {
  const { figure } = await loadModule("plot");
  const lines = [`${title}: ${picture.study.row}`, ...picture.plot.captions];
  const svg = inLightTheme(() => figure(picture, look(900, 480), lines));
  download(new Blob([svg], { type: "image/svg+xml" }), `${title}-study`, "svg");
}

export function StudyPane({ opened, screen }: ViewProps) {
  const picture = useAnswer(() => opened.core.ask("study"), [screen]);
  const library = useAnswer(() => loadModule("plot"), []);
  const [menu, setMenu] = useState<{ at: Point; run: number }>();
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  useLayoutEffect(() => {
    if (!picture || !library || height === 0) return;
    frame.current?.replaceChildren(library.draw(picture, look(width, height)));
    hasDrawn("picture");
  }, [picture, library, width, height, isDark.value]);
  const choose = ({ target }: MouseEvent) => {
    const element = (target as Element).closest("[data-run]");
    if (!element) return;
    const { left, bottom } = element.getBoundingClientRect();
    setMenu({ at: { x: left, y: bottom + 4 }, run: Number(element.getAttribute("data-run")) });
  };
  const close = () => setMenu(undefined);
  return (
    // biome-ignore lint/a11y: each dot has a button in the list, whose click arrives here too
    <div class="study" onClick={choose}>
      <StudyChoosers overview={opened.overview} picture={picture} />
      <div class="study-body">
        <div class="study-figure">
          {picture && (
            <div class="study-tools">
              <h2 title={picture.study.row}>{picture.study.row}</h2>
              <AxisChoosers plot={picture.plot} />
              <button
                type="button"
                class="tool link"
                onClick={() => save(picture, opened.overview.title)}
              >
                Save as SVG
              </button>
            </div>
          )}
          <div class="study-plot" ref={frame} />
          {picture && picture.plot.captions.length > 0 && (
            <p class={picture.study.model?.caveat ? "caution" : undefined}>
              {picture.plot.captions.join(" ")}
            </p>
          )}
        </div>
        {picture && <StudyRuns picture={picture} />}
      </div>
      {menu && picture && (
        <Popup at={menu.at} onClose={close}>
          <Menu commands={runCommands(opened, picture.study, menu.run)} onClose={close} />
        </Popup>
      )}
    </div>
  );
}
