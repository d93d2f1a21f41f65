/** Says where the flame graph and the table show different parts or values, and offers to mend it. */

import type { Difference } from "../../../pkg/callscope";
import { transform } from "../../page/opening";
import { act } from "../../page/store";

async function zoomOut({ zoomed }: Difference): Promise<void> {
  for (const shape of zoomed) await act({ type: "zoom", shape, row: 0 });
}

async function focus(difference: Difference): Promise<void> {
  await transform("focus", "zoom");
  await zoomOut(difference);
}

export function Differences({ differences }: { differences: Difference[] }) {
  return (
    <div class="differences" role="status">
      {differences.map((own) => (
        <p key={own.text}>
          {own.text}
          {own.canFocus && (
            <button type="button" class="link" onClick={() => focus(own)}>
              Focus both on that function
            </button>
          )}
          {own.zoomed.length > 0 && (
            <button type="button" class="link" onClick={() => zoomOut(own)}>
              Zoom out
            </button>
          )}
        </p>
      ))}
    </div>
  );
}
