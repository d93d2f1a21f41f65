/** The page's side of a notebook's widget, which holds the view in place of an address bar. */

import { KERNEL_MANIFEST } from "../host/kernel";
import { writeFragment } from "../host/link";
import { FRAME_NAME, type ToPage, type ToWidget } from "../host/notebook-protocol";

/** In a notebook, the page shows one experiment, and opens no other: Python knows only that one. */
export const isInNotebook = location.href === "about:srcdoc" && window.name === FRAME_NAME;

const widget = new Promise<MessagePort>((resolve) => {
  if (!isInNotebook) return;
  addEventListener("message", ({ source, ports: [port] }) => {
    if (source === parent && port) resolve(port);
  });
});

let state = "";

function tell(message: ToWidget, transfer: Transferable[] = []): void {
  widget.then((port) => port.postMessage(message, transfer));
}

/** What the address of the view would be, on a site. */
export function notebookFragment(): string {
  return writeFragment({ addresses: [KERNEL_MANIFEST], state: state || undefined });
}

/** Calls `onView` for the first view, and whenever Python or another copy of the widget sets one. */
export async function listenToNotebook(onView: () => void): Promise<void> {
  (await widget).onmessage = ({ data }: MessageEvent<ToPage>) => {
    state = data.state;
    onView();
  };
}

export function tellNotebook(view: string): void {
  state = view;
  tell({ state });
}

/** A port through which one worker reads the kernel's files. */
export function kernelPort(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  tell({ reader: port1 }, [port1]);
  return port2;
}
