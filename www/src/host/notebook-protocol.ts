/**
 * What passes between a notebook's widget, in `www/notebook`, and the viewer in its iframe.
 *
 * Whenever the iframe has loaded, the widget posts it a port. Views go both ways through that port.
 * For each of its workers, the page sends back another port, through which the worker reads files.
 */

/** The `name` of the iframe, by which the page knows that a widget will talk to it. */
export const FRAME_NAME = "callscope-notebook";

/** No message from the kernel holds more bytes, since the notebook's other messages wait behind it. */
export const LARGEST_MESSAGE = 1 << 20;

/** The value of a link's `state=`. It is empty for the first view. */
export type ToPage = { state: string };
export type ToWidget = { state: string } | { reader: MessagePort };

export interface Read {
  /** The manifest or a file that it lists. `null` stands for the viewer's HTML. */
  path: string | null;
  start: number;
  end: number;
}

/** `size` is that of the whole file. The bytes stop at its end. */
export type ReadResult = { size: number; bytes: Uint8Array } | { failure: string };
