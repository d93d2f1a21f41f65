/** Buttons, popups and menus. */

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Command } from "../page/command";
import { keyName, tooltip } from "../page/command";
import { Icon, type IconName } from "./Icon";

interface ButtonProps {
  command: Command;
  icon?: IconName;
  pressed?: boolean;
  disabled?: boolean;
  children?: string;
}

export function CommandButton({ command, icon, pressed, disabled, children }: ButtonProps) {
  return (
    <button
      type="button"
      class="tool"
      title={tooltip(command)}
      aria-label={children ? undefined : command.label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={command.run}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

export interface Point {
  x: number;
  y: number;
}

const MARGIN = 8;

/** Moves a floating element to `at`, or as near to it as the window allows. */
export function placeAt(element: HTMLElement, at: Point): void {
  const within = (wanted: number, room: number) =>
    `${Math.max(MARGIN, Math.min(wanted, room - MARGIN))}px`;
  element.style.left = within(at.x, innerWidth - element.offsetWidth);
  element.style.top = within(at.y, innerHeight - element.offsetHeight);
}

/** A popup takes the focus, and closes on Escape or when a click or the focus goes elsewhere. */
export function Popup({
  at,
  onClose,
  children,
}: {
  at: Point;
  onClose(): void;
  children: ComponentChildren;
}) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [popup, before] = [ref.current, document.activeElement as HTMLElement | null];
    if (!popup) return;
    placeAt(popup, at);
    popup.querySelector<HTMLElement>("input, button")?.focus();
    return () => {
      if (
        [document.body, popup].includes(
          document.activeElement?.closest(".popup, body") as HTMLElement,
        )
      )
        before?.focus();
    };
  }, [at]);
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const leave = ({ target }: Event) => {
      if (!(target as Element).closest?.(".popup, button[aria-expanded=true]")) onClose();
    };
    const dismiss = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      onClose();
    };
    addEventListener("pointerdown", leave, options);
    addEventListener("focusin", leave, options);
    addEventListener("keydown", dismiss, options);
    return () => listening.abort();
  }, [onClose]);
  return (
    <div ref={ref} class="popup">
      {children}
    </div>
  );
}

interface PopupButtonProps {
  id?: string;
  title: string;
  label: ComponentChildren;
  children(close: () => void): ComponentChildren;
}

export function PopupButton({ id, title, label, children }: PopupButtonProps) {
  const [at, setAt] = useState<Point>();
  const close = () => setAt(undefined);
  const toggle = ({ currentTarget }: MouseEvent) => {
    const { left, bottom } = (currentTarget as HTMLElement).getBoundingClientRect();
    setAt(at ? undefined : { x: left, y: bottom + 4 });
  };
  return (
    <>
      <button
        type="button"
        id={id}
        class="tool"
        title={title}
        aria-expanded={!!at}
        onClick={toggle}
      >
        {label}
      </button>
      {at && (
        <Popup at={at} onClose={close}>
          {children(close)}
        </Popup>
      )}
    </>
  );
}

export function Menu({ commands, onClose }: { commands: Command[]; onClose(): void }) {
  const step = (event: KeyboardEvent) => {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const items = [...(event.currentTarget as HTMLElement).children] as HTMLElement[];
    items.at((items.indexOf(event.target as HTMLElement) + direction) % items.length)?.focus();
  };
  const choose = (command: Command) => {
    onClose();
    command.run();
  };
  return (
    <div role="menu" class="menu" onKeyDown={step}>
      {commands.map((command) => (
        <button
          type="button"
          role="menuitem"
          aria-label={command.label}
          key={command.label}
          onClick={() => choose(command)}
        >
          {command.label}
          {command.keys[0] && <kbd>{keyName(command.keys[0])}</kbd>}
        </button>
      ))}
    </div>
  );
}
