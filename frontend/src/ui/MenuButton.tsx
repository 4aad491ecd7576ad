import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Menu } from "./Menu";

interface Props {
  class: string;
  label: string;
  face: ComponentChildren;
  children: (close: () => void) => ComponentChildren;
}

/** A button with the menu that it opens. */
export function MenuButton(props: Props) {
  const [at, setAt] = useState<DOMRect>();
  const button = useRef<HTMLButtonElement>(null);
  // The press itself dismisses an open menu, and the click that follows must not open it again.
  const wasOpen = useRef(false);
  function close() {
    setAt(undefined);
    button.current?.focus();
  }
  return (
    <>
      <button
        ref={button}
        type="button"
        class={props.class}
        aria-label={props.label}
        aria-haspopup="dialog"
        aria-expanded={Boolean(at)}
        onPointerDown={() => {
          wasOpen.current = Boolean(at);
        }}
        onClick={(event) => {
          setAt(at || (event.detail && wasOpen.current) ? undefined : event.currentTarget.getBoundingClientRect());
        }}
      >
        {props.face}
      </button>
      {at && (
        <Menu at={at} label={props.label} onClose={() => setAt(undefined)}>
          {props.children(close)}
        </Menu>
      )}
    </>
  );
}
