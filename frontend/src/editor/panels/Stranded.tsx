/** Unsent text that cannot be put back in its place. It is kept until its author lets it go. */
import { useSignal } from "@preact/signals";
import { texts } from "../../texts";
import { FormDialog } from "../../ui/forms";
import type { Opened } from "../opening";

const t = texts(
  {
    title: "Edits that were never saved",
    why: "The archive has been restored or replaced since you typed these turns. Copy what you need.",
    discard: "Discard them",
  },
  {
    title: "Правки, які не було збережено",
    why: "Відколи ви набрали ці репліки, архів відновили або замінили. Скопіюйте потрібне.",
    discard: "Відкинути",
  },
);

export function Stranded({ text, journal }: NonNullable<Opened["stranded"]>) {
  const isShown = useSignal(true);
  const close = () => (isShown.value = false);
  if (!isShown.value) return null;
  return (
    <FormDialog title={t.title} verb={t.discard} isDestructive send={async () => journal.write(null)} onClose={close}>
      <label class="field">
        {t.why}
        <textarea readOnly rows={10} value={text} />
      </label>
    </FormDialog>
  );
}
