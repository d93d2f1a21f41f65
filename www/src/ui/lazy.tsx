import { signal } from "@preact/signals";
import type { ComponentProps, FunctionComponent } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { NOT_LOADED } from "../page/modules";
import { settledId } from "../page/opening";
import { fail } from "../page/store";

type Parts = typeof import("../chrome/dialogs");

const parts = signal<Parts | undefined>(undefined);

export async function loadLaterParts(): Promise<void> {
  parts.value ??= await import("../chrome/dialogs").catch(() => fail(new Error(NOT_LOADED)));
}

settledId.subscribe((id) => id && loadLaterParts());

/** Draws nothing until its code is there. Unless it is `isAwaited`, it lets the first view go first. */
export function later<Name extends keyof Parts>(name: Name, isAwaited = true) {
  return (props: ComponentProps<Parts[Name]> & object) => {
    useLayoutEffect(() => void (isAwaited && loadLaterParts()), []);
    const Part = parts.value?.[name] as FunctionComponent<object> | undefined;
    return Part ? <Part {...props} /> : null;
  };
}
