import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { texts } from "../texts";
import "./Dialog.css";

const t = texts({ close: "Close" }, { close: "Закрити" });

/** Modal while it is rendered. The browser holds the focus inside, and gives it back. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    return () => shown?.close();
  }, []);
  return (
    <dialog ref={dialog} class="dialog" aria-labelledby={heading} onCancel={props.onClose}>
      <h2 id={heading}>{props.title}</h2>
      {props.children}
      <button type="button" class="icon close" aria-label={t.close} onClick={props.onClose}>
        <X />
      </button>
    </dialog>
  );
}
