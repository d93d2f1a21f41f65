import { computed, signal } from "@preact/signals";
import type { LocalFile } from "../../host/blob-file";
import type { Core } from "../../page/core";
import type { DropZone } from "../../page/drop";
import { fail, opened } from "../../page/store";

const NONE: LocalFile[] = [];
const attached = signal<{ core: Core | undefined; files: LocalFile[] } | undefined>(undefined);

/**
 * The user's source files, for those of which the inputs have no copy. They go with their
 * experiment: another program's costs must not appear on them.
 */
export const sourceFolder = computed(() =>
  attached.value && attached.value.core === opened.value?.core ? attached.value.files : NONE,
);

export function setSourceFolder(files: LocalFile[]): void {
  attached.value = { core: opened.value?.core, files };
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
