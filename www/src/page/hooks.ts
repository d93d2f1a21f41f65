import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { fail, retries } from "./store";

type Question<T> = () => Promise<T> | undefined;

export function useSize(ref: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/**
 * The latest answer to a question for the core, asked again when `inputs` change. Only one is under
 * way at a time, so that fast scrolling or typing leaves no queue of stale questions behind. An
 * answer that is `ready` saves asking.
 */
export function useAnswer<T>(ask: Question<T>, inputs: unknown[], ready?: T): T | undefined {
  const [, redraw] = useState<T>();
  const queue = useRef<{ isBusy: boolean; next?: Question<T>; answer?: T; asked: number }>({
    isBusy: false,
    asked: 0,
  }).current;
  queue.answer = ready ?? queue.answer;
  useLayoutEffect(() => {
    if (ready) {
      // An answer that is still under way is older than this one.
      [queue.next, queue.asked] = [undefined, queue.asked + 1];
      return;
    }
    queue.next = ask;
    if (queue.isBusy) return;
    queue.isBusy = true;
    (async () => {
      for (let next: Question<T> | undefined = ask; next; next = queue.next) {
        queue.next = undefined;
        const [number, answer] = [++queue.asked, await next()?.catch(fail)];
        if (number !== queue.asked) continue;
        queue.answer = answer;
        redraw(() => answer);
      }
      queue.isBusy = false;
    })();
  }, [...inputs, retries.value]);
  return queue.answer;
}
