/** Who changed what, and a way back to any of it. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { Undo2 } from "lucide-preact";
import { answer, api, may, type Schemas } from "../../api";
import { nameOf } from "../../speakers";
import { clock, dateLocale, languageName, texts } from "../../texts";
import { toast, toastFault } from "../../ui/toasts";
import type { Desk } from "../desk";

const PAGE = 50;
const t = texts(
  {
    history: "History",
    none: "Nobody has edited this text yet.",
    restore: "Restore this version",
    restored: "Restored. The text as it was stays in the history.",
    unsaved: "Your edits are not saved yet, so nothing was restored.",
    machine: "Efir’s own transcript",
    earlier: "Show earlier",
    more: (count: number) => `and ${count} more`,
    other: "No change to the wording",
    another: "A whole transcript",
    split: "turn split",
    joined: "turns joined",
    checked: "checked",
  },
  {
    history: "Історія",
    none: "Цей текст ще ніхто не правив.",
    restore: "Відновити цю версію",
    restored: "Відновлено. Попередній текст лишається в історії.",
    unsaved: "Ваші правки ще не збережено, тож нічого не відновлено.",
    machine: "Автоматична розшифровка",
    earlier: "Показати давніші",
    more: (count: number) => `і ще ${count}`,
    other: "Текст без змін",
    another: "Уся розшифровка",
    split: "репліку розділено",
    joined: "репліки об’єднано",
    checked: "перевірено",
  },
);

function Difference({ desk, kind, start, lead, before, after, tail }: Schemas["Difference"] & { desk: Desk }) {
  const name = (label: string) => nameOf(label, desk.sync.speakers.value);
  const shown = kind === "speaker" ? name : kind === "language" ? languageName : String;
  return (
    <button type="button" class="quiet difference" onClick={() => desk.goTo(start)}>
      <span class="muted">{clock(start)}</span> {kind !== "speaker" && kind !== "language" && lead}{" "}
      {before && <del>{shown(before)}</del>} {after && <ins>{shown(after)}</ins>}{" "}
      {(kind === "split" || kind === "joined" || kind === "checked") && <span class="badge">{t[kind]}</span>} {tail}
    </button>
  );
}

export function History({ desk }: { desk: Desk }) {
  const revisions = useSignal<Schemas["Revision"][] | null>(null);
  const hasMore = useSignal(false);
  const path = { id: desk.id };

  async function load(before?: number) {
    const page = await answer(
      api.GET("/api/recordings/{id}/revisions", { params: { path, query: { before, limit: PAGE } } }),
    );
    revisions.value = before ? [...(revisions.value ?? []), ...page] : page;
    hasMore.value = page.length === PAGE;
  }
  useSignalEffect(() => {
    if (desk.sync.stored.value) load().catch(toastFault);
  });

  async function restore(revision: number | null) {
    await desk.autosave.now();
    if (desk.autosave.state.value !== "saved") throw new Error(t.unsaved);
    await api.POST("/api/recordings/{id}/revisions", { params: { path }, body: { revision } });
    await desk.autosave.now();
    toast({ text: t.restored });
  }

  const restoring = (revision: number | null) =>
    may("editor") && (
      <button
        type="button"
        class="icon"
        aria-label={t.restore}
        title={t.restore}
        onClick={() => restore(revision).catch(toastFault)}
      >
        <Undo2 />
      </button>
    );

  return (
    <>
      <h2>{t.history}</h2>
      {revisions.value?.length === 0 && <p class="muted">{t.none}</p>}
      <ol class="history">
        {revisions.value?.map(({ number, author, time, differences, count }, place) => (
          <li key={number}>
            <header>
              <strong>{author}</strong>
              <time class="muted">
                {new Date(time).toLocaleString(dateLocale(), {
                  day: "numeric",
                  month: "short",
                  hour: "2-digit",
                  minute: "2-digit",
                })}
              </time>
              {place > 0 && restoring(number)}
            </header>
            {differences.map((one) => (
              <Difference key={`${one.kind} ${one.start} ${one.before}`} desk={desk} {...one} />
            ))}
            {count !== differences.length || !count ? (
              <p class="muted">
                {count ? t.more(count - differences.length) : author === "Efir" ? t.another : t.other}
              </p>
            ) : null}
          </li>
        ))}
        {hasMore.value && (
          <li>
            <button type="button" onClick={() => load(revisions.value?.at(-1)?.number).catch(toastFault)}>
              {t.earlier}
            </button>
          </li>
        )}
        {!!revisions.value?.length && (
          <li>
            <header>
              <strong>{t.machine}</strong>
              {restoring(null)}
            </header>
          </li>
        )}
      </ol>
    </>
  );
}
