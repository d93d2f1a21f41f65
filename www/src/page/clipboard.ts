import { say } from "./store";

export async function copy(text: string, confirmation: string): Promise<void> {
  // The clipboard API is missing on plain http, where many clusters host their pages.
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  say(isCopied || copyByCommand(text) ? confirmation : "The browser doesn't allow copying here.");
}

function copyByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied;
}
