import { drag } from "../page/gestures";

interface SplitterProps {
  label: string;
  /** Of the pane above a horizontal splitter, or right of a vertical one. */
  percent: number;
  isVertical?: boolean;
  onResize(percent: number): void;
}

export function Splitter({ label, percent, isVertical, onResize }: SplitterProps) {
  const resize = (by: number) =>
    onResize(Math.min(Math.max(percent + by, isVertical ? 15 : 0), 85));
  const resizeByKey = ({ key }: KeyboardEvent) => {
    const step = isVertical
      ? { ArrowLeft: 5, ArrowRight: -5 }[key]
      : { ArrowUp: -5, ArrowDown: 5 }[key];
    if (step) resize(step);
  };
  const startResize = (event: PointerEvent) => {
    const { clientWidth = 1, clientHeight = 1 } =
      (event.currentTarget as Element).parentElement ?? {};
    drag(event, (x, y) => resize(100 * (isVertical ? -x / clientWidth : y / clientHeight)));
  };
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label={label}
      aria-orientation={isVertical ? "vertical" : undefined}
      aria-valuenow={Math.round(percent)}
      onKeyDown={resizeByKey}
      onPointerDown={startResize}
    />
  );
}
