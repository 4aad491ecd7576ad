import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./Menu.css";

const MARGIN = 8;

interface Props {
  /** What it opens under. */
  at: { left: number; top: number; bottom: number };
  label: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** A small panel, open while it is rendered. Escape or a click outside closes it; arrows move through it. */
export function Menu({ at, label, onClose, children }: Props) {
  const panel = useRef<HTMLDivElement>(null);
  const items = () => [...(panel.current?.querySelectorAll<HTMLElement>("button:enabled, a, select, input") ?? [])];
  useLayoutEffect(() => {
    const shown = panel.current;
    if (!shown) return;
    shown.showPopover();
    const { width, height } = shown.getBoundingClientRect();
    const fitsBelow = at.bottom + height + MARGIN < innerHeight;
    shown.style.left = `${Math.max(MARGIN, Math.min(at.left, document.documentElement.clientWidth - width - MARGIN))}px`;
    shown.style.top = `${Math.max(MARGIN, fitsBelow ? at.bottom + 4 : at.top - height - 4)}px`;
    items()[0]?.focus();
    return () => shown.hidePopover();
  }, [at]);

  function move(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    const all = items();
    all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
  }

  return (
    <div
      ref={panel}
      class="menu"
      popover="auto"
      role="dialog"
      aria-label={label}
      onKeyDown={move}
      onToggle={(event) => event.newState === "closed" && onClose()}
    >
      {children}
    </div>
  );
}
