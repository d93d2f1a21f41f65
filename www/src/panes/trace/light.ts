import { command, withScreen } from "../../page/command";
import { act } from "../../page/store";

/** The table keeps its selection. Its key works anywhere, since the light is set from the table. */
export const CLEAR_LIGHT = command(
  "Trace",
  "Clear the light and the crosshair",
  ["Escape"],
  withScreen(
    ({ pane }) =>
      pane === "trace" && act({ type: "patchTrace", patch: { isLightOff: true, crosshair: null } }),
  ),
);
