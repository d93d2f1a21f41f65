import { signal } from "@preact/signals";
import type { LocalFile } from "../host/blob-file";
import { embeddedModule, offlineCopy } from "../page/assets";

/** For files of which the inputs have no copy. It stays while other profiles are opened. */
export const sourceFolder = signal<LocalFile[]>([]);

export function addSources(files: LocalFile[]): void {
  sourceFolder.value = [
    ...new Map([...sourceFolder.value, ...files].map((file) => [file.path, file])).values(),
  ];
}

let editor: Promise<typeof import("./editor")> | undefined;

export function loadEditor(): Promise<typeof import("./editor")> {
  editor ??= (
    offlineCopy ? embeddedModule<typeof import("./editor")>("editor") : import("./editor")
  ).catch(() => {
    editor = undefined;
    throw new Error(
      "The source viewer could not be loaded. Check the connection, and reload the page.",
    );
  });
  return editor;
}
