import { signal } from "@preact/signals";
import type { ComponentProps, FunctionComponent } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { NOT_LOADED } from "../page/modules";
import { fail } from "../page/store";
import { isRestDue } from "../worker/core";

type Parts = typeof import("./later-parts");

const parts = signal<Parts | undefined>(undefined);

async function load(): Promise<void> {
  parts.value ??= await import("./later-parts").catch(() => fail(new Error(NOT_LOADED)));
}

isRestDue.then(load);

/** Draws nothing until its code is there. Unless it is `isAwaited`, it lets the first view go first. */
export function later<Name extends keyof Parts>(name: Name, isAwaited = true) {
  return (props: ComponentProps<Parts[Name]> & object) => {
    useLayoutEffect(() => void (isAwaited && load()), []);
    const Part = parts.value?.[name] as FunctionComponent<object> | undefined;
    return Part ? <Part {...props} /> : null;
  };
}
