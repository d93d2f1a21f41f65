/** Files and folders that are dropped on the page or picked in a dialog. */

import { signal } from "@preact/signals";
import type { LocalFile } from "../host/blob-file";
import { openAnew } from "./navigation";
import { fail } from "./store";

export const isDragging = signal(false);

export function listenToDrops(): void {
  const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    isDragging.value = true;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) isDragging.value = false;
  });
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    isDragging.value = false;
    // The items vanish at the first await.
    const items = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? entry : item.getAsFile();
    });
    Promise.all(items.map(filesOf)).then((files) => openFiles(files.flat()), fail);
  });
}

export function openPicked(files: File[]): void {
  const described = (blob: File) => {
    const inFolder = blob.webkitRelativePath;
    return { path: inFolder || blob.name, chosen: !inFolder, blob };
  };
  openFiles(files.map(described));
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
    // A link that leads nowhere can't be read. If it mattered, the reader will miss it by name.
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
