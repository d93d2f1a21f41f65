import type { CodeSettings, Patch } from "../../../pkg/callscope";
import { command } from "../../page/command";
import { act } from "../../page/store";

export function setCode(patch: Patch<CodeSettings>): void {
  act({ type: "patchCode", patch });
}

export const TOGGLE_CODE = command("Views", "Show or hide the source code", ["v"], () =>
  setCode({ shown: "flip" }),
);
