import { Download, SearchX } from "lucide-preact";
import { api } from "../../api";
import { counted, texts } from "../../texts";
import { ChoiceFilter } from "../../ui/fields";
import { useLoaded } from "../../ui/loading";
import { Awaited, Blank, Page } from "../../ui/Page";
import { Pager, pageRange, sliceOf } from "../../ui/Pager";
import { Hits } from "./Hits";
import { Mentions } from "./Mentions";
import { order, question, tableLink } from "./question";
import { SearchForm } from "./SearchForm";
import { SyntaxGuide } from "./syntax";
import "./search.css";

const t = texts(
  {
    title: "Search",
    about: "Find every mention in the archive, in any form of the word, and hear it.",
    none: "Nothing found",
    advice: "Try fewer words or filters, or the start of a word with a star.",
    order: "Order",
    relevance: "Most relevant",
    newest: "Newest first",
    oldest: "Oldest first",
    table: "Download CSV",
    over: "More than",
    count: (count: number) => counted(count, "result", "results"),
  },
  {
    title: "Пошук",
    about: "Знайдіть і послухайте кожну згадку в архіві, у будь-якій формі слова.",
    none: "Нічого не знайдено",
    advice: "Спробуйте менше слів чи фільтрів або початок слова із зірочкою.",
    order: "Порядок",
    relevance: "Найвідповідніші",
    newest: "Спершу нові",
    oldest: "Спершу давні",
    table: "Зберегти CSV",
    over: "Понад",
    count: (count: number) => counted(count, "результат", "результати", "результатів"),
  },
);

export function SearchPage() {
  const { q } = question();
  return (
    <Page title={t.title} about={t.about} subject={q}>
      <SearchForm />
      {q ? <Results /> : <SyntaxGuide />}
    </Page>
  );
}

function Results() {
  const query = { ...question(), order: order(), ...pageRange() };
  const hits = useLoaded((signal) => sliceOf(api.GET("/api/search", { params: { query }, signal })), query);
  const count = hits.data && t.count(hits.data.offset + hits.data.items.length);
  const summary = hits.data?.hasMore ? `${t.over} ${count}` : count;
  return (
    <>
      <span class="unseen" role="status">
        {!hits.isStale && summary}
      </span>
      <Awaited loaded={hits}>
        {(slice) => (
          <>
            {slice.items.length ? (
              <>
                <Mentions />
                <div class="filter-bar result-bar">
                  <h2>{summary}</h2>
                  <ChoiceFilter
                    name="order"
                    label={t.order}
                    any={t.relevance}
                    options={[
                      ["newest", t.newest],
                      ["oldest", t.oldest],
                    ]}
                  />
                  <a class="button" href={tableLink()} download>
                    <Download /> {t.table}
                  </a>
                </div>
                <Hits hits={slice.items} />
              </>
            ) : (
              <Blank icon={SearchX} title={t.none} text={t.advice} />
            )}
            <Pager slice={slice} />
          </>
        )}
      </Awaited>
    </>
  );
}
