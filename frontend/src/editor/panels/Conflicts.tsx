/** A turn that someone else changed too. Until one side is chosen, theirs stays stored and one's own stays here. */

import { nameOf } from "../../speakers";
import { texts } from "../../texts";
import type { Desk } from "../desk";
import { type Row, startOf, textOf } from "../rows";

const t = texts(
  {
    title: "Someone else changed this turn too",
    mine: "Yours",
    theirs: "Theirs",
    keep: { mine: "Keep mine", theirs: "Take theirs" },
    removed: "(removed)",
    show: "Show in the text",
    left: (count: number) => `${count} more after this`,
  },
  {
    title: "Цю репліку змінив і хтось інший",
    mine: "Ваш варіант",
    theirs: "Їхній варіант",
    keep: { mine: "Лишити мій", theirs: "Узяти їхній" },
    removed: "(видалено)",
    show: "Показати в тексті",
    left: (count: number) => `після цієї ще ${count}`,
  },
);

const words = (row: Row) => row.pieces.map((piece) => textOf(row, piece));

/** The words that the other side lacks are marked. */
function Version({ desk, rows, other }: { desk: Desk; rows: Row[]; other: Row[] }) {
  const shared = new Set(other.flatMap(words));
  return (
    <div class="version">
      {rows.map((row) => (
        <p key={row.key}>
          <strong>{nameOf(row.speaker, desk.sync.speakers.value)}:</strong>
          {words(row).map((word) => [" ", shared.has(word) ? word : <mark key={word}>{word}</mark>])}
        </p>
      ))}
      {!rows.length && t.removed}
    </div>
  );
}

export function Conflicts({ desk }: { desk: Desk }) {
  const [conflict, ...others] = desk.sync.conflicts.value;
  if (!conflict) return null;
  const start = [...conflict.theirs, ...conflict.mine].map(startOf).find((seconds) => seconds !== undefined);
  const choose = (side: "mine" | "theirs") => {
    desk.sync.resolve(conflict, side);
    desk.autosave.now();
    desk.pane.view.focus();
  };
  return (
    <section class="conflict" aria-label={t.title}>
      <header>
        <h2>
          <span role="alert">{t.title}</span>
        </h2>
        <span class="muted">{others.length > 0 && t.left(others.length)}</span>
        <button type="button" class="quiet" onClick={() => desk.goTo(start ?? 0)}>
          {t.show}
        </button>
      </header>
      {(["mine", "theirs"] as const).map((side) => (
        <div key={side} class="side">
          <h3>{t[side]}</h3>
          <Version desk={desk} rows={conflict[side]} other={conflict[side === "mine" ? "theirs" : "mine"]} />
          <button type="button" onClick={() => choose(side)}>
            {t.keep[side]}
          </button>
        </div>
      ))}
    </section>
  );
}
