/** Who says the cursor's turn, and in which language. */
import { Merge, Pencil, UserPlus } from "lucide-preact";
import { colourOf, nameOf, numberOf } from "../../speakers";
import { LANGUAGES, languageName, texts } from "../../texts";
import { Menu } from "../../ui/Menu";
import type { Desk } from "../desk";
import { inLanguage, type Row } from "../rows";
import { changeRows, cursorLine, joinToPrevious } from "../text/commands";
import { rowsIn } from "../text/field";

const t = texts(
  {
    turn: "This turn",
    speaker: "Speaker",
    language: "Language",
    added: "New speaker",
    name: "Name this speaker…",
    join: "Join to the turn before",
  },
  {
    turn: "Ця репліка",
    speaker: "Мовець",
    language: "Мова",
    added: "Новий мовець",
    name: "Назвати мовця…",
    join: "Об’єднати з попередньою",
  },
);

export function TurnMenu({ desk, at, onName }: { desk: Desk; at: DOMRect; onName: (label: string) => void }) {
  const { view } = desk.written;
  const { row, line } = cursorLine(view);
  const speakers = desk.sync.speakers.value;
  const labels = [...new Set(rowsIn(view.state).map((one) => one.speaker))].sort(
    (one, other) => numberOf(one) - numberOf(other),
  );
  const unused = `S${Math.max(...[...labels, ...speakers.map((one) => one.label)].map(numberOf)) + 1}`;

  function close(run?: () => unknown) {
    desk.turnMenu.value = null;
    view.focus();
    run?.();
  }
  // Someone else's edit may have moved the line since the menu opened; the cursor has moved with it.
  const change = (changed: (old: Row) => Row) => () =>
    close(() => changeRows(view, (old, number) => (number === cursorLine(view).line ? changed(old) : old)));

  return (
    <Menu at={at} label={t.turn} onClose={() => desk.turnMenu.value === at && close()}>
      <button type="button" onClick={() => close(() => onName(row.speaker))}>
        <Pencil />
        {t.name}
      </button>
      <button type="button" disabled={line === 0} onClick={() => close(() => joinToPrevious(view))}>
        <Merge />
        {t.join}
      </button>
      <hr />
      <h3>{t.speaker}</h3>
      <div class="chips">
        {labels.map((speaker) => (
          <button
            key={speaker}
            type="button"
            aria-pressed={speaker === row.speaker}
            onClick={change((old) => ({ ...old, speaker }))}
          >
            <span class={`dot voice-${colourOf(speaker)}`} />
            {nameOf(speaker, speakers)}
          </button>
        ))}
        <button type="button" onClick={change((old) => ({ ...old, speaker: unused }))}>
          <UserPlus />
          {t.added}
        </button>
      </div>
      <h3>{t.language}</h3>
      <div class="chips">
        {[...new Set([...LANGUAGES, row.language])].map((code) => (
          <button
            key={code}
            type="button"
            aria-pressed={code === row.language}
            onClick={change((old) => inLanguage(old, code))}
          >
            <span class="capital">{languageName(code)}</span>
          </button>
        ))}
      </div>
    </Menu>
  );
}
