/** The notebook's widget, for anywidget: the viewer in an iframe, which reads through the kernel. */

import { viewerFrame } from "./frame";
import { Kernel, type KernelStatus } from "./kernel";
import type { Model } from "./model";
import { viewerHtml } from "./viewer-html";

const NOTES: Record<KernelStatus, string> = {
  ready: "",
  busy: "Waiting for the kernel, which may be busy with a cell. If it was restarted, run this cell again.",
  gone: "The kernel has ended, so this view can read no more, and Python can't see it. Run the cell again.",
};

function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const box = el.appendChild(document.createElement("div"));
  box.style.cssText =
    "display: flex; flex-direction: column; box-sizing: border-box; border: 1px solid #8884";
  const resize = () => {
    box.style.height = `${model.get("height")}px`;
  };
  model.on("change:height", resize);
  resize();

  const note = box.appendChild(document.createElement("div"));
  note.setAttribute("role", "status");
  note.style.cssText = "padding: 6px 10px; color: var(--jp-ui-font-color1); background: #8883";
  const say = (text: string) => Object.assign(note, { textContent: text, hidden: !text });

  let isLoading = true;
  const showStatus = (status: KernelStatus) =>
    say(NOTES[status] || (isLoading ? "Loading the viewer…" : ""));
  const kernel = new Kernel(model, showStatus);
  showStatus(kernel.status);
  viewerHtml(kernel).then(
    (html) => {
      isLoading = false;
      showStatus(kernel.status);
      // The note goes below the viewer, so that it moves no control from under the pointer.
      box.prepend(viewerFrame(html, model, kernel));
    },
    (error: Error) => say(error.message),
  );
  return () => kernel.close();
}

export default { render };
