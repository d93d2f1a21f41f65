import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { dialog } from "../page/store";
import { Icon } from "./Icon";

export function closeDialog(): void {
  document.querySelector("dialog")?.close();
}

export function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const ref = useRef<HTMLDialogElement>(null);
  const [own] = useState(dialog.peek());
  // A closed dialog stays drawn for a moment, and may be asked for again in that time.
  const show = (which: typeof own) =>
    which === own && !ref.current?.open && ref.current?.showModal();
  useLayoutEffect(() => dialog.subscribe(show), []);
  return (
    <dialog
      ref={ref}
      aria-label={title}
      onClose={() => {
        // The close event comes late, and this dialog or another may have opened by then.
        if (dialog.value === own && !ref.current?.open) dialog.value = undefined;
      }}
      onPointerDown={({ target }) => target === ref.current && closeDialog()}
    >
      <div class="dialog-body">
        <h2>{title}</h2>
        {children}
        <button type="button" class="tool dialog-close" aria-label="Close" onClick={closeDialog}>
          <Icon name="close" />
        </button>
      </div>
    </dialog>
  );
}
