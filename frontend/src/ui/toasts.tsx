/** Short messages in a corner, read out by screen readers. */
import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { texts } from "../texts";
import { reasonOf } from "./reasons";
import "./toasts.css";

const SHOWN_MS = 9000;
const MOST = 3;
const t = texts({ dismiss: "Dismiss" }, { dismiss: "Сховати" });

interface Toast {
  text: string;
  isFault?: boolean;
  action?: { label: string; run: () => unknown };
}

const shown = signal<Toast[]>([]);

function dismiss(gone: Toast): void {
  shown.value = shown.value.filter((one) => one !== gone);
}

export function toast(added: Toast): void {
  shown.value = [...shown.value.filter((one) => one.text !== added.text), added].slice(-MOST);
  setTimeout(() => dismiss(added), SHOWN_MS * (added.action || added.isFault ? 2 : 1));
}

export function toastFault(error: unknown): void {
  toast({ text: reasonOf(error), isFault: true });
}

export function Toasts() {
  async function act(one: Toast) {
    dismiss(one);
    await Promise.resolve(one.action?.run()).catch(toastFault);
  }
  return (
    <div class="toasts" aria-live="polite">
      {shown.value.map((one) => (
        <div key={one.text} class={one.isFault ? "toast fault" : "toast"}>
          <span>{one.text}</span>
          {one.action && (
            <button type="button" onClick={() => act(one)}>
              {one.action.label}
            </button>
          )}
          <button type="button" class="icon" aria-label={t.dismiss} onClick={() => dismiss(one)}>
            <X />
          </button>
        </div>
      ))}
    </div>
  );
}
