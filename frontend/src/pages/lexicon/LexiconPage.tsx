import { BookA, SearchX, Trash2 } from "lucide-preact";
import { api, may, type Schemas } from "../../api";
import { counted, texts } from "../../texts";
import { TextFilter } from "../../ui/fields";
import { useLoaded } from "../../ui/loading";
import { Awaited, Blank, Page } from "../../ui/Page";
import { Pager, pageRange, sliceOf } from "../../ui/Pager";
import { parameter } from "../../ui/parameters";
import { toast, toastFault } from "../../ui/toasts";
import { TermForm } from "./TermForm";
import "./lexicon.css";

const t = texts(
  {
    title: "Lexicon",
    about: "Names and terms that Efir listens for and spells your way. A change applies to new transcriptions.",
    filter: "Filter the terms",
    term: "Term",
    sounds: "Sounds like",
    remove: "Remove",
    undo: "Undo",
    none: "No terms match",
    empty: "No terms yet",
    advice: "Start with the names that your programmes use most: presenters, guests, places and brands.",
    removed: (term: string) => `Removed “${term}”`,
    count: (count: number) => counted(count, "term", "terms"),
  },
  {
    title: "Словник",
    about: "Імена й терміни, які Efir має впізнавати й писати по-вашому. Зміни діють на нові розшифровки.",
    filter: "Знайти термін",
    term: "Термін",
    sounds: "Вимова",
    remove: "Видалити",
    undo: "Повернути",
    none: "Таких термінів немає",
    empty: "Термінів ще немає",
    advice: "Почніть із того, що найчастіше звучить у ваших програмах: імен ведучих і гостей, назв місць і брендів.",
    removed: (term: string) => `Видалено «${term}»`,
    count: (count: number) => counted(count, "термін", "терміни", "термінів"),
  },
);

export function LexiconPage() {
  const query = { q: parameter("q"), ...pageRange() };
  const terms = useLoaded((signal) => sliceOf(api.GET("/api/lexicon", { params: { query }, signal })), query);
  async function remove(term: Schemas["Term"]) {
    await api.DELETE("/api/lexicon", { params: { query: { text: term.text } } });
    terms.reload();
    const run = () => api.POST("/api/lexicon", { body: [term] }).then(terms.reload);
    toast({ text: t.removed(term.text), action: { label: t.undo, run } });
  }
  return (
    <Page title={t.title} about={t.about}>
      <TermForm onAdded={terms.reload} />
      <search class="filter-bar term-filter">
        <TextFilter label={t.filter} />
        <span class="muted" role="status">
          {terms.data && t.count(terms.data.total ?? 0)}
        </span>
      </search>
      <Awaited loaded={terms}>
        {(slice) => (
          <>
            {slice.total ? (
              <TermTable terms={slice.items} onRemove={(term) => remove(term).catch(toastFault)} />
            ) : query.q ? (
              <Blank icon={SearchX} title={t.none} />
            ) : (
              <Blank icon={BookA} title={t.empty} text={t.advice} />
            )}
            <Pager slice={slice} />
          </>
        )}
      </Awaited>
    </Page>
  );
}

function TermTable({ terms, onRemove }: { terms: Schemas["Term"][]; onRemove: (term: Schemas["Term"]) => void }) {
  return (
    <table class="card listing term-table">
      <thead>
        <tr>
          <th>{t.term}</th>
          <th>{t.sounds}</th>
          <th class="row-actions">
            <span class="unseen">{t.remove}</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {terms.map((term) => (
          <tr key={term.text}>
            <td>{term.text}</td>
            <td class="muted">{term.sounds_like?.join(", ")}</td>
            <td>
              {may("editor") && (
                <button
                  type="button"
                  class="icon muted"
                  aria-label={`${t.remove}: ${term.text}`}
                  onClick={() => onRemove(term)}
                >
                  <Trash2 />
                </button>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
