/** The iframe with the viewer, and its connection to the model and the kernel. */

import { FRAME_NAME, type Read, type ToPage, type ToWidget } from "../src/host/notebook-protocol";
import type { Kernel } from "./kernel";
import type { Model } from "./model";

export function viewerFrame(html: string, model: Model, kernel: Kernel): HTMLIFrameElement {
  const frame = document.createElement("iframe");
  Object.assign(frame, { name: FRAME_NAME, title: "Callscope", srcdoc: html });
  frame.style.cssText = "flex: 1; min-height: 0; width: 100%; border: 0";

  let page: MessagePort | undefined;
  /** The view that the page has, or was last told to show. */
  let shown: string | undefined;
  const showState = () => {
    if (shown === model.get("state")) return;
    shown = model.get("state");
    page?.postMessage({ state: shown } satisfies ToPage);
  };
  const receive = ({ data }: MessageEvent<ToWidget>) => {
    if ("reader" in data) return serveReads(data.reader, kernel);
    shown = data.state;
    model.set("state", shown);
    if (kernel.status !== "gone") model.save_changes();
  };
  model.on("change:state", showState);

  // A browser loads an iframe anew whenever it is moved in the document, as with its cell.
  frame.addEventListener("load", () => {
    const { port1, port2 } = new MessageChannel();
    page?.close();
    [page, shown] = [port1, undefined];
    page.onmessage = receive;
    frame.contentWindow?.postMessage(undefined, "*", [port2]);
    showState();
    leaveSavingToNotebook(frame);
  });
  return frame;
}

function serveReads(port: MessagePort, kernel: Kernel): void {
  port.onmessage = async ({ data: [id, read] }: MessageEvent<[number, Read]>) => {
    const result = await kernel.read(read);
    port.postMessage([id, result], "bytes" in result ? [result.bytes.buffer] : []);
  };
}

/** No key in an iframe reaches the notebook, but who presses Ctrl+S there means to save that. */
function leaveSavingToNotebook(frame: HTMLIFrameElement): void {
  const forward = (event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    frame.dispatchEvent(new KeyboardEvent("keydown", event));
  };
  frame.contentWindow?.addEventListener("keydown", forward, { capture: true });
}
