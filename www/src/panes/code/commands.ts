import type { CodeSettings } from "../../../pkg/callscope";
import { command, withScreen } from "../../page/command";
import { act, screen } from "../../page/store";

export function setCode(change: Partial<CodeSettings>): void {
  if (screen.value) act({ type: "code", settings: { ...screen.value.code, ...change } });
}

export const TOGGLE_CODE = command(
  "Views",
  "Show or hide the source code",
  ["v"],
  withScreen(({ code }) => setCode({ shown: !code.shown })),
);
