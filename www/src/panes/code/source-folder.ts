import { computed, signal } from "@preact/signals";
import type { LocalFile } from "../../host/blob-file";
import type { Core } from "../../page/core";
import type { DropZone } from "../../page/drop";
import { fail, type Opened, opened } from "../../page/store";

const NONE: LocalFile[] = [];
const attached = signal<{ core: Core; inputIds: string[]; files: LocalFile[] } | undefined>(
  undefined,
);

function shownInputIds({ overview }: Opened): string[] {
  return overview.runs.flatMap(({ inputs }) =>
    inputs.filter((own) => !own.isRemoved).map(({ id }) => id),
  );
}

/**
 * The user's source files, for those of which the inputs have no copy. They go with the inputs that
 * they were attached to: another program's costs must not appear on them.
 */
export const sourceFolder = computed(() => {
  const [own, current] = [attached.value, opened.value];
  if (!own || own.core !== current?.core) return NONE;
  const shown = new Set(shownInputIds(current));
  return own.inputIds.some((id) => shown.has(id)) ? own.files : NONE;
});

export function setSourceFolder(files: LocalFile[]): void {
  const current = opened.value;
  attached.value = current && { core: current.core, inputIds: shownInputIds(current), files };
}

export const SOURCE_DROP: DropZone = {
  elementId: "code-pane",
  async take(files) {
    const paths = files.map(({ path }) => path);
    const isSourceCode = await opened.value?.core.ask("holdsSourceCode", paths).catch(fail);
    if (isSourceCode) setSourceFolder(files);
    return isSourceCode !== false;
  },
};
