/**
 * Starts the download of a file. `title` may come from a profile, so only its plain characters
 * stay.
 */
export function download(content: Blob, title: string, ending: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `${title.replace(/[^\p{L}\p{N}.-]+/gu, "-").slice(0, 80)}.${ending}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
