import type { Kind } from "../../pkg/callscope";

/** The icons, as SVG paths to stroke on a grid of 16 by 16. */
const PATHS = {
  chevron: "M6 4l4 4-4 4",
  down: "M4 6l4 4 4-4",
  up: "M4 10l4-4 4 4",
  close: "M4 4l8 8M12 4l-8 8",
  pin: "M5.5 2.5h5M6.5 2.5v4l-2 3h7l-2-3v-4M8 9.5v4",
  plus: "M4 8h8M8 4v8",
  search: "M11 7A4 4 0 1 1 3 7a4 4 0 0 1 8 0zM10 10l3.5 3.5",
  fire: "M8 2c.5 2.5 4 4 4 7.8a4 4 0 0 1-8 0C4 8 5 7 5.5 6c.5 1 1 1.5 1.5 1.5C7 5.5 7 3.5 8 2z",
  zoom: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  columns: "M2.5 3h11v10h-11zM6.5 3v10M10 3v10",
  more: "M3.5 8h.01M8 8h.01M12.5 8h.01M3.5 7.5v1M8 7.5v1M12.5 7.5v1",
  theme: "M13.5 9.5A5.5 5.5 0 1 1 6.5 2.5a4.5 4.5 0 0 0 7 7z",
  help: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0zM6.3 6.5a1.7 1.7 0 1 1 2.4 1.5c-.5.3-.7.5-.7 1.1M8 11.2v.01",
  warning: "M8 2.5l6 10.5H2zM8 6.5v3M8 11.2v.01",
  undo: "M6 3.5L3 6.5l3 3M3 6.5h6.5a3.2 3.2 0 0 1 0 6.4H7",
  redo: "M10 3.5l3 3-3 3M13 6.5H6.5a3.2 3.2 0 0 0 0 6.4H9",
  link: "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1",
  save: "M8 2.5v7.5M5 7l3 3 3-3M3 11v2.5h10V11",
  bars: "M3.5 13V8M6.5 13V3M9.5 13V6M12.5 13V9",
  code: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  filter: "M2.5 3.5h11L9.3 8.6V13L6.7 11.5V8.6z",
  bulb: "M6 11.5C6 9.5 4 9 4 6.3a4 4 0 0 1 8 0C12 9 10 9.5 10 11.5zM6.5 14h3",
  note: "M3 3h10v7.5H8L5 13v-2.5H3zM5.5 5.7h5M5.5 8h3",
  prompt: "M3 4.5L6.5 8 3 11.5M8.5 11.5H13",
  root: "M12 4V3H4l4.5 5L4 13h8v-1",
  entry: "M5 3.5v9L12 8z",
  function: "M11.5 3C8 2.5 8 4.5 7.7 8s-.2 5.5-3.2 5M5.5 7h5",
  inlined: "M4 3v4.5A2.5 2.5 0 0 0 6.5 10H12M9.5 7.5L12 10l-2.5 2.5",
  loop: "M12.5 8A4.5 4.5 0 1 1 11 4.7M11.5 2v3h-3",
  line: "M4 8h8",
  scope: "M6 3H4v10h2M10 3h2v10h-2",
  file: "M4 2.5h5l3 3v8H4zM9 2.5v3h3",
  module: "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6",
} satisfies Record<Kind, string> & Record<string, string>;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 20 20" aria-hidden="true">
      <rect x="1" y="2" width="18" height="4.4" rx="1" fill="#3d6fd8" />
      <rect x="1" y="7.8" width="11" height="4.4" rx="1" fill="#e8903a" />
      <rect x="13.2" y="7.8" width="4" height="4.4" rx="1" fill="#45a889" />
      <rect x="1" y="13.6" width="7" height="4.4" rx="1" fill="#dc5a4b" />
    </svg>
  );
}
