/** Adds a term, or a pasted list of them. */
import { Plus } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { answer, api, may, type Schemas } from "../../api";
import { texts } from "../../texts";
import { useSubmission } from "../../ui/forms";
import { Fault } from "../../ui/Page";
import { toast } from "../../ui/toasts";

const MOST_ROWS = 8;
const t = texts(
  {
    term: "Term",
    sounds: "Sounds like (optional)",
    example: "For example,",
    add: "Add",
    known: "Already in the lexicon",
    added: "Added",
    changed: "Updated",
    hint: "Give the sound, in Cyrillic, of a term that is not read as it is written. You can paste a list with a term on each line, such as “Black Sabbath: блек себет”.",
  },
  {
    term: "Термін",
    sounds: "Вимова (необов’язково)",
    example: "Наприклад,",
    add: "Додати",
    known: "Уже є у словнику",
    added: "Додано",
    changed: "Оновлено",
    hint: "Якщо термін читається не так, як пишеться, вкажіть вимову кирилицею. Можна вставити список, по терміну в рядку: «Black Sabbath: блек себет».",
  },
);

/** Tabs part the cells of rows from a spreadsheet. The server itself reads `term: sound`. */
function termOf(line: string): Schemas["Term"] {
  const [text = "", ...cells] = line.trim().split("\t");
  return { text, sounds_like: cells.flatMap((cell) => cell.split(/[,;]/)).filter((sound) => sound.trim()) };
}

export function TermForm({ onAdded }: { onAdded: () => void }) {
  const [typed, setTyped] = useState("");
  const [sounds, setSounds] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  const lines = typed.split("\n").filter((line) => line.trim());
  const isList = lines.length > 1;
  const { submit, fault, isBusy } = useSubmission(async () => {
    const body = lines.map((line) => termOf(isList ? line : `${line}\t${sounds}`));
    if (!body.length) return;
    const counts = await answer(api.POST("/api/lexicon", { body }));
    const news = (["added", "changed"] as const).filter((kind) => counts[kind]);
    toast({ text: news.map((kind) => `${t[kind]}: ${counts[kind]}`).join(". ") || t.known });
    setTyped("");
    setSounds("");
    box.current?.focus();
    onAdded();
  });
  function submitOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || typed.includes("\n")) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  }
  // Decided here, so that what was typed outlasts an expired session.
  if (!may("editor")) return null;
  return (
    <form class="card term-form" onSubmit={submit}>
      <div class="field">
        <label for="new-term">{t.term}</label>
        <textarea
          ref={box}
          id="new-term"
          rows={Math.min(MOST_ROWS, typed.split("\n").length)}
          value={typed}
          placeholder={`${t.example} HIMARS`}
          aria-describedby="term-hint"
          required
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
      </div>
      <label class="field">
        {t.sounds}
        <input
          value={isList ? "" : sounds}
          disabled={isList}
          placeholder={isList ? "" : `${t.example} хаймарс, гаймарс`}
          onInput={(event) => setSounds(event.currentTarget.value)}
        />
      </label>
      <button type="submit" class="primary" aria-busy={isBusy}>
        <Plus /> {t.add} {isList && lines.length}
      </button>
      <p id="term-hint" class="muted">
        {t.hint}
      </p>
      <Fault error={fault} />
    </form>
  );
}
