/** What a query can say. docs/search.md has it in full. */
import { texts } from "../../texts";
import { linkWith } from "../../ui/parameters";

const EXAMPLES = [
  ["forms", "Київ"],
  ["phrase", "«Верховна Рада»"],
  ["near", "уряд бюджет"],
  ["either", "вибори OR голосування"],
  ["without", "Київ -погода"],
  ["prefix", "мобіліз*"],
  ["number", "32"],
] as const;
const t = texts(
  {
    title: "Ways to search",
    forms: "Every form of the word: Києва, Києві, Києвом",
    phrase: "These words in a row",
    near: "Both, within 15 words of each other",
    either: "Either word",
    without: "Without that word nearby",
    prefix: "Words that start so",
    number: "A number, in digits or in words",
    hint: "“exact phrase”  ·  one OR another  ·  -without  ·  prefix*",
  },
  {
    title: "Як шукати",
    forms: "Усі форми слова: Києва, Києві, Києвом",
    phrase: "Ці слова поспіль",
    near: "Обидва слова в межах 15 слів",
    either: "Будь-яке з двох слів",
    without: "Без цього слова поруч",
    prefix: "Слова з таким початком",
    number: "Число цифрами або словами",
    hint: "«ціла фраза»  ·  одне АБО інше  ·  -без  ·  початок*",
  },
);

export function SyntaxHint({ id }: { id: string }) {
  return (
    <p id={id} class="syntax-hint muted">
      {t.hint}
    </p>
  );
}

export function SyntaxGuide() {
  return (
    <section class="card syntax-guide">
      <h2>{t.title}</h2>
      <dl>
        {EXAMPLES.map(([meaning, q]) => (
          <div key={q}>
            <dt>
              <a href={linkWith({ q })} lang="uk">
                {q}
              </a>
            </dt>
            <dd class="muted">{t[meaning]}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
