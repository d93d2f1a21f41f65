/** The part of anywidget's model that the widget uses. `python/callscope/_widget.py` is its other half. */

import type { Read } from "../src/host/notebook-protocol";

interface Traits {
  state: string;
  height: number;
}

export interface KernelRequest {
  /** All views in all browser tabs get every reply, and each knows its own by this name. */
  client: string;
  id: number;
  reads: Read[];
}

/** The reply has one result and one buffer for each read. */
export interface KernelReply {
  client: string;
  id: number;
  results: ({ size: number } | { failure: string })[];
}

/** anywidget removes a view's listeners along with the view. */
export interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  send(request: KernelRequest): void;
  on(event: "msg:custom", listener: (reply: KernelReply, buffers: DataView[]) => void): void;
  on(event: `change:${keyof Traits}` | "comm_live_update", listener: () => void): void;
}
