/** Notices when someone has finished correcting a name. */
import type { EditorState } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { type Piece, textOf } from "../rows";
import { wordAt } from "./places";

const PAUSE_MS = 3000;
const NAME = /\p{Lu}[\p{L}'’ʼ-]+/u;

export interface TypedName {
  text: string;
  language: string;
  opens_sentence: boolean;
}

function nameAt(state: EditorState, at: number): TypedName | null {
  const place = wordAt(state, at) ?? wordAt(state, Math.max(0, at - 1));
  if (!place || place.piece.word?.spoken) return null;
  const { row, piece } = place;
  const text = (one: Piece | undefined) => (one ? textOf(row, one) : ".");
  const found = NAME.exec(text(piece));
  if (!found || /\p{L}/u.test(text(piece).slice(0, found.index))) return null;
  const before = row.pieces[row.pieces.indexOf(piece) - 1];
  return { text: found[0], language: row.language, opens_sentence: /[.?!…]\P{L}*$/u.test(text(before)) };
}

/** A word is finished when the cursor leaves it, or rests. */
export function watchNames(onName: (name: TypedName) => void) {
  return ViewPlugin.define((view) => {
    let typedAt: number | null = null;
    let timer = 0;
    function finish() {
      const name = typedAt === null ? null : nameAt(view.state, typedAt);
      typedAt = null;
      if (name) onName(name);
    }
    return {
      update({ changes, state, transactions }) {
        const { head } = state.selection.main;
        typedAt &&= changes.mapPos(typedAt);
        if (typedAt !== null && wordAt(state, typedAt)?.from !== wordAt(state, head)?.from) finish();
        if (transactions.some((one) => one.docChanged && (one.isUserEvent("input") || one.isUserEvent("delete")))) {
          changes.iterChangedRanges((_from, _to, _start, end) => {
            typedAt = wordAt(state, end) ? end : typedAt;
          });
          clearTimeout(timer);
          timer = setTimeout(finish, PAUSE_MS);
        }
      },
      destroy: () => clearTimeout(timer),
    };
  });
}
