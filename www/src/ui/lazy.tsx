/** Code that a first view does without. It is loaded after that view, or sooner if it is needed. */

import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { NOT_LOADED } from "../page/assets";
import { HostFailure } from "../page/errors";
import { firstViewDrawnId } from "../page/opening";
import { fail, retries } from "../page/store";

export interface Lazy<Module> {
  /** The module, once it is loaded. A component that reads this is then drawn again. */
  readonly value: Module | undefined;
  load(): Promise<void>;
}

const modules: Lazy<unknown>[] = [];

export function lazy<Module>(importModule: () => Promise<Module>): Lazy<Module> {
  const module = signal<Module | undefined>(undefined);
  const load = async () => {
    module.value ??= await importModule().catch(() => fail(new HostFailure(NOT_LOADED)));
  };
  const own = Object.assign(module, { load });
  modules.push(own);
  return own;
}

/** For code that the first view needs, where a `Lazy` is expected. */
export function eager<Module>(module: Module): Lazy<Module> {
  return { value: module, load: async () => {} };
}

export function loadLazyModules(): void {
  for (const module of modules) module.load();
}

firstViewDrawnId.subscribe((id) => id && loadLazyModules());
retries.subscribe((count) => count && loadLazyModules());

/** Loads the module now, without waiting for the first view. */
export function useLazy<Module>(module: Lazy<Module>): Module | undefined {
  useLayoutEffect(() => void module.load(), [module]);
  return module.value;
}

/** One component of a module. It draws nothing until the module is loaded. */
export function lazyComponent<Module, Props extends object>(
  module: Lazy<Module>,
  pick: (module: Module) => FunctionComponent<Props>,
): FunctionComponent<Props> {
  return (props) => {
    const loaded = useLazy(module);
    const Component = loaded && pick(loaded);
    return Component ? <Component {...props} /> : null;
  };
}
