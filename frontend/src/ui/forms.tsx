/** Forms that are sent to the server, and stay open with the reason if it refuses. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { texts } from "../texts";
import { Dialog } from "./Dialog";
import { Fault } from "./Page";

const t = texts({ cancel: "Cancel" }, { cancel: "Скасувати" });

type Send = (field: (name: string) => string) => Promise<unknown>;

export function useSubmission(send: Send) {
  const [state, setState] = useState<{ isBusy?: boolean; fault?: unknown }>({});
  async function submit(event: SubmitEvent) {
    event.preventDefault();
    if (state.isBusy) return;
    const form = new FormData(event.currentTarget as HTMLFormElement);
    setState({ isBusy: true });
    try {
      await send((name) => String(form.get(name) ?? ""));
      setState({});
    } catch (fault) {
      setState({ fault });
    }
  }
  return { submit, ...state };
}

interface Props {
  title: string;
  verb: string;
  isDestructive?: boolean;
  send: Send;
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({ title, verb, isDestructive, send, onClose, children }: Props) {
  const { submit, fault, isBusy } = useSubmission((field) => send(field).then(onClose));
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="dialog-form" onSubmit={submit}>
        {children}
        <Fault error={fault} />
        <div class="actions">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="submit" class={isDestructive ? "primary destructive" : "primary"} aria-busy={isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
