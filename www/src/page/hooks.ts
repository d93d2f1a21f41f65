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
 * way at a time, so that fast scrolling or typing leaves no queue of stale questions behind.
 */
export function useAnswer<T>(ask: Question<T>, inputs: unknown[]): T | undefined {
  const [answer, setAnswer] = useState<T>();
  const queue = useRef<{ isBusy: boolean; next?: Question<T> }>({ isBusy: false }).current;
  useLayoutEffect(() => {
    queue.next = ask;
    if (queue.isBusy) return;
    queue.isBusy = true;
    (async () => {
      for (let next: Question<T> | undefined = ask; next; next = queue.next) {
        queue.next = undefined;
        setAnswer(await next()?.catch(fail));
      }
      queue.isBusy = false;
    })();
  }, [...inputs, retries.value]);
  return answer;
}
