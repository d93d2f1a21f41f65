/** A heat map of functions by ranks. Ranks that behave alike share a column. */

import type { MapCell, MapView, Overview } from "../../../pkg/callscope";
import { configure } from "../../page/opening";
import { act } from "../../page/store";
import { isDark } from "../../page/theme";
import { fillOf } from "../../ui/CategoryBar";
import { css, shadeOf } from "../../ui/colours";

function gradient({ stripes }: MapCell): string {
  const at = (stripe: number) => `${(100 * stripe) / stripes.length}%`;
  const stops = stripes.map(
    (heat, stripe) => `${css(shadeOf(heat, isDark.value))} ${at(stripe)} ${at(stripe + 1)}`,
  );
  return `linear-gradient(to right, ${stops.join()})`;
}

interface Props {
  map: MapView;
  generation: number;
  overview: Overview;
}

export function RankMap({ map: { groups, rows, slow }, generation, overview }: Props) {
  const { setup, runCount, singledOut } = overview;
  const canCompare = (runCount === 1 || !!singledOut) && !setup.study;
  const room = groups.reduce((sum, { count }) => sum + Math.sqrt(count), 0);
  const compare = (id: string) =>
    configure({
      singledOut: id === setup.singledOut ? null : id,
      grouping: id.startsWith("mean of rank") ? "rank" : "thread",
    });
  return (
    <section class="rank-map" aria-label="Map of ranks">
      {slow && <p>{slow}</p>}
      <table>
        <thead>
          <tr>
            <td class="fact-name">Mean cost on</td>
            {groups.map(({ title, count, id }) => (
              <th key={title} title={title} style={{ width: `${(72 * Math.sqrt(count)) / room}%` }}>
                {id && canCompare ? (
                  <button
                    type="button"
                    class="tool"
                    title={`Compare ${title} with the rest`}
                    aria-pressed={id === setup.singledOut}
                    onClick={() => compare(id)}
                  >
                    {title}
                  </button>
                ) : (
                  title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, node, tint, cells }, position) => (
            <tr key={position}>
              <th scope="row" title={name}>
                <i style={{ background: fillOf(tint) }} />
                {node === undefined ? (
                  name
                ) : (
                  <button
                    type="button"
                    onClick={() => act({ type: "selectNode", node, generation })}
                  >
                    {name}
                  </button>
                )}
              </th>
              {cells.map((cell, column) => (
                <td key={column} style={{ background: gradient(cell) }}>
                  {cell.text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
