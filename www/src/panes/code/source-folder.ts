import { signal } from "@preact/signals";
import type { LocalFile } from "../../host/blob-file";
import type { DropZone } from "../../page/drop";

/**
 * The user's source files, for those of which the inputs have no copy. They are kept when another
 * profile is opened.
 */
export const sourceFolder = signal<LocalFile[]>([]);

export function addSources(files: LocalFile[]): void {
  sourceFolder.value = [
    ...new Map([...sourceFolder.value, ...files].map((file) => [file.path, file])).values(),
  ];
}

/** A folder that is dropped on the pane is source code, not a profile. */
export const SOURCE_DROP: DropZone = { elementId: "code-pane", take: addSources };
