/** The large libraries, which are loaded only when they are first needed. */

import { embedded, fetchOwn, NOT_LOADED, offlineCopy } from "./assets";
import { HostFailure } from "./errors";

/** An offline copy embeds these modules apart, so its one script leaves them out. */
const IS_OFFLINE_BUILD = import.meta.env.MODE === "offline";

/** These must import nothing of the page: an offline copy runs each from a Blob's address. */
const MODULES = {
  editor: () => (IS_OFFLINE_BUILD ? Promise.reject() : import("../panes/code/editor")),
  graphviz: () => (IS_OFFLINE_BUILD ? Promise.reject() : import("../panes/graph/graphviz")),
  plot: () => (IS_OFFLINE_BUILD ? Promise.reject() : import("../panes/study/plot")),
};

type Name = keyof typeof MODULES;
type Module<Own extends Name> = Awaited<ReturnType<(typeof MODULES)[Own]>>;

export const MODULE_NAMES = Object.keys(MODULES) as Name[];

const loaded = new Map<Name, Promise<unknown>>();

/** The security policy allows this import, because the importing script has the nonce. */
async function fromOfflineCopy(name: Name): Promise<unknown> {
  const source = new Blob([await embedded(name)], { type: "text/javascript" });
  return await import(/* @vite-ignore */ URL.createObjectURL(source));
}

export function loadModule<Own extends Name>(name: Own): Promise<Module<Own>> {
  const module =
    loaded.get(name) ??
    (offlineCopy ? fromOfflineCopy(name) : MODULES[name]()).catch(() => {
      loaded.delete(name);
      throw new HostFailure(NOT_LOADED);
    });
  loaded.set(name, module);
  return module as Promise<Module<Own>>;
}

export async function moduleSource(name: Name): Promise<Blob> {
  return await (offlineCopy ? embedded(name) : fetchOwn((await loadModule(name)).address));
}
