/** After a name is corrected, offers to teach it to the recognizer. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { answer, api } from "../../api";
import { texts } from "../../texts";
import { FormDialog } from "../../ui/forms";
import { toast } from "../../ui/toasts";
import type { Desk } from "../desk";

const t = texts(
  {
    offer: (name: string) => `Add “${name}” to the lexicon, so that it is heard right next time?`,
    add: "Add",
    title: "Add to the lexicon",
    term: "Name, as a dictionary would give it",
    why: "Efir finds its other cases by itself.",
    added: (name: string) => `“${name}” is in the lexicon.`,
  },
  {
    offer: (name: string) => `Додати «${name}» до словника, щоб надалі розпізнавати правильно?`,
    add: "Додати",
    title: "Додати до словника",
    term: "Назва в називному відмінку",
    why: "Інші відмінки Efir утворить сам.",
    added: (name: string) => `«${name}» тепер у словнику.`,
  },
);

export function LexiconOffer({ desk }: { desk: Desk }) {
  const chosen = useSignal<string | null>(null);
  const asked = useRef(new Set<string>());
  useSignalEffect(() => {
    const query = desk.typedName.value;
    if (!query || asked.current.has(query.text)) return;
    asked.current.add(query.text);
    answer(api.GET("/api/lexicon/offer", { params: { query } })).then(
      ({ offer, term }) =>
        offer && toast({ text: t.offer(term), action: { label: `${t.add}…`, run: () => (chosen.value = term) } }),
      () => asked.current.delete(query.text),
    );
  });

  function close() {
    chosen.value = null;
    requestAnimationFrame(() => desk.pane.view.focus());
  }

  async function add(text: string) {
    await api.POST("/api/lexicon", { body: [{ text }] });
    toast({ text: t.added(text) });
  }

  if (chosen.value === null) return null;
  return (
    <FormDialog title={t.title} verb={t.add} send={(field) => add(field("term"))} onClose={close}>
      <label class="field">
        {t.term}
        <input name="term" defaultValue={chosen.value} required autocomplete="off" />
      </label>
      <span class="muted">{t.why}</span>
    </FormDialog>
  );
}
