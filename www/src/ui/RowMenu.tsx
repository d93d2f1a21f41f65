import { signal } from "@preact/signals";
import { COMMANDS } from "../page/commands";
import { FOR_SELECTION } from "../page/transforms";
import { Menu, type Point, Popup } from "./controls";

const { zoom, hotPath, expand, copyRow, copyPath } = COMMANDS;
export const ROW_COMMANDS = [zoom, hotPath, expand, copyRow, copyPath];

const openAt = signal<Point | undefined>(undefined);

export function openRowMenu(event: MouseEvent): void {
  event.preventDefault();
  openAt.value = { x: event.clientX, y: event.clientY };
}

function close(): void {
  openAt.value = undefined;
}

/** The menu for the selected row, of the table or the flame graph. */
export function RowMenu() {
  return openAt.value ? (
    <Popup at={openAt.value} onClose={close}>
      <Menu commands={[...ROW_COMMANDS, ...FOR_SELECTION]} onClose={close} />
    </Popup>
  ) : null;
}
