import { Search } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { LANGUAGES, languageName, texts } from "../../texts";
import { ChoiceFilter, Suggestions } from "../../ui/fields";
import { cleared, parameter, setParameters } from "../../ui/parameters";
import { FacetFilters, useFacets } from "../catalogue";
import { useVoices } from "../voices/known";
import { FILTERS, question } from "./question";
import { SyntaxHint } from "./syntax";

const t = texts(
  {
    query: "A word, a name or a phrase",
    search: "Search",
    speaker: "Speaker",
    language: "Language",
    anyLanguage: "All languages",
    since: "From",
    until: "To",
    exact: "Exact form",
    clear: "Clear filters",
  },
  {
    query: "Слово, ім’я або фраза",
    search: "Знайти",
    speaker: "Мовець",
    language: "Мова",
    anyLanguage: "Усі мови",
    since: "Від",
    until: "До",
    exact: "Точна форма",
    clear: "Скинути фільтри",
  },
);

/** For an input that follows the address, but keeps what is half typed when something else changes. */
function useParameterInput(name: string) {
  const input = useRef<HTMLInputElement>(null);
  const value = parameter(name) ?? "";
  useLayoutEffect(() => {
    if (input.current && input.current.value !== value) input.current.value = value;
  }, [value]);
  return input;
}

export function SearchForm() {
  const facets = useFacets();
  const voices = useVoices();
  const query = useParameterInput("q");
  const speaker = useParameterInput("speaker");
  useEffect(() => {
    if (!parameter("q")) query.current?.focus();
  }, []);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    setParameters({ q: query.current?.value.trim() });
  }
  return (
    <search class="search-form">
      <form onSubmit={submit}>
        <div class="text-filter">
          <Search />
          <input
            ref={query}
            type="search"
            aria-label={t.query}
            aria-describedby="syntax-hint"
            placeholder={t.query}
            maxLength={1000}
          />
        </div>
        <button type="submit" class="primary">
          {t.search}
        </button>
      </form>
      <SyntaxHint id="syntax-hint" />
      <div class="filter-bar">
        <input
          ref={speaker}
          class="speaker-filter"
          aria-label={t.speaker}
          placeholder={t.speaker}
          list="known-voices"
          onChange={(event) => setParameters({ speaker: event.currentTarget.value.trim() })}
        />
        <Suggestions id="known-voices" values={voices.data?.map(({ name }) => name)} />
        <ChoiceFilter
          name="language"
          label={t.language}
          any={t.anyLanguage}
          options={LANGUAGES.map((code) => [code, languageName(code)])}
        />
        <FacetFilters facets={facets.data} />
        <div class="filter-bar">
          <DateFilter name="since" />
          <DateFilter name="until" />
        </div>
        <label>
          <input
            type="checkbox"
            checked={question().exact}
            onChange={(event) => setParameters({ exact: event.currentTarget.checked ? "true" : undefined })}
          />
          {t.exact}
        </label>
        {FILTERS.some(parameter) && (
          <button type="button" class="quiet" onClick={() => setParameters(cleared(FILTERS))}>
            {t.clear}
          </button>
        )}
      </div>
    </search>
  );
}

function DateFilter({ name }: { name: "since" | "until" }) {
  // The least date holds back the years 2, 20 and 202 on the way to 2022.
  return (
    <label>
      <span class="muted">{t[name]}</span>
      <input
        ref={useParameterInput(name)}
        type="date"
        min="1900-01-01"
        max="2099-12-31"
        onChange={({ currentTarget: { validity, value } }) => validity.valid && setParameters({ [name]: value })}
      />
    </label>
  );
}
