/** Light or dark: the system's choice, until the user makes one. */

import { effect, signal } from "@preact/signals";

const KEY = "callscope:theme:1";
const system = matchMedia("(prefers-color-scheme: dark)");

function stored(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    // A browser that blocks cookies throws as soon as `localStorage` is read.
    return undefined;
  }
}

const wanted = () => (stored()?.getItem(KEY) ?? (system.matches ? "dark" : "light")) === "dark";

export const isDark = signal(wanted());

system.addEventListener("change", () => {
  isDark.value = wanted();
});

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});

export function toggleTheme(): void {
  isDark.value = !isDark.value;
  if (isDark.value === system.matches) stored()?.removeItem(KEY);
  else stored()?.setItem(KEY, isDark.value ? "dark" : "light");
}

/** For a figure, which is light whatever the page is. No frame is shown before `draw` returns. */
export function inLightTheme<T>(draw: () => T): T {
  const { dataset } = document.documentElement;
  const { theme } = dataset;
  dataset.theme = "light";
  try {
    return draw();
  } finally {
    dataset.theme = theme;
  }
}
