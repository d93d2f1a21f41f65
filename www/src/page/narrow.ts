import { effect, signal } from "@preact/signals";

/** A phone that is held sideways is wide enough for two panes, but too low. */
const query = matchMedia("(max-width: 720px), (max-height: 480px)");

/** Whether the window has room for only one pane at a time. The styles see it as a class. */
export const isNarrow = signal(query.matches);

query.addEventListener("change", () => {
  isNarrow.value = query.matches;
});

effect(() => void document.documentElement.classList.toggle("narrow", isNarrow.value));
