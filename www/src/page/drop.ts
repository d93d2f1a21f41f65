/** Files and folders that are dropped on the page or picked in a dialog. */

import { signal } from "@preact/signals";
import type { LocalFile } from "../host/blob-file";
import { openAnew } from "./navigation";
import { fail } from "./store";

/** A part of the page that may take dropped files for its own use. */
export interface DropZone {
  elementId: string;
  /** Resolves to whether it has taken them. If not, they are opened as a profile. */
  take(files: LocalFile[]): Promise<boolean>;
}

/** What would get the files that are being dragged, if they were dropped now. */
export const dropTarget = signal<DropZone | "page" | undefined>(undefined);

export function listenToDrops(zones: DropZone[]): void {
  const zoneOf = ({ target }: DragEvent) =>
    zones.find(({ elementId }) => (target as Element).closest?.(`#${elementId}`));
  const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    dropTarget.value = zoneOf(event) ?? "page";
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) dropTarget.value = undefined;
  });
  // The listener captures, or the code editor would take a dropped file for text.
  addEventListener(
    "drop",
    (event) => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      dropTarget.value = undefined;
      // The browser empties the list of items at the first await, so they are taken out now.
      const items = [...(event.dataTransfer?.items ?? [])].map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? entry : item.getAsFile();
      });
      const zone = zoneOf(event);
      const take = async (files: LocalFile[]) => (await zone?.take(files)) || openFiles(files);
      Promise.all(items.map(filesOf)).then((files) => take(files.flat()), fail);
    },
    { capture: true },
  );
}

export function openPicked(event: Event): void {
  const files = pickedFiles(event);
  if (files.length > 0) openFiles(files);
}

export function pickedFiles({ currentTarget }: Event): LocalFile[] {
  const input = currentTarget as HTMLInputElement;
  const described = (blob: File) => {
    const inFolder = blob.webkitRelativePath;
    return { path: inFolder || blob.name, chosen: !inFolder, blob };
  };
  const files = [...(input.files ?? [])].map(described);
  // Without this reset, picking the same file again would fire no change event.
  input.value = "";
  return files;
}

function openFiles(files: LocalFile[]): void {
  if (files.length === 0) fail(new Error("The folder is empty. Open one that holds a profile."));
  else openAnew({ files: files.sort(inNaturalOrder), addresses: [] });
}

const collator = new Intl.Collator("en", { numeric: true });

function inNaturalOrder(a: LocalFile, b: LocalFile): number {
  return a.chosen && b.chosen
    ? 0
    : Number(b.chosen) - Number(a.chosen) || collator.compare(a.path, b.path);
}

async function filesOf(item: FileSystemEntry | File | null): Promise<LocalFile[]> {
  if (!item) return [];
  if (item instanceof File) return [{ path: item.name, chosen: true, blob: item }];
  if (item.isFile) {
    // A dangling symbolic link can't be read. If the profile needs that file, the core names it.
    const blob = await new Promise<File | undefined>((resolve) =>
      (item as FileSystemFileEntry).file(resolve, () => resolve(undefined)),
    );
    return blob ? [{ path: item.fullPath.slice(1), chosen: false, blob }] : [];
  }
  const reader = (item as FileSystemDirectoryEntry).createReader();
  const found: Promise<LocalFile[]>[] = [];
  // Chromium hands out a hundred entries at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return (await Promise.all(found)).flat();
    found.push(...entries.map(filesOf));
  }
}
