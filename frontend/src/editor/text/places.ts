/** From places in the text to words and times, and back. */
import type { EditorState } from "@codemirror/state";
import { type Piece, type Row, startOf } from "../rows";
import { rowsIn } from "./field";

/** A piece, with its range in the whole text. */
export interface Place {
  from: number;
  to: number;
  line: number;
  row: Row;
  piece: Piece;
}

function placeOf(state: EditorState, line: number, piece: Piece | undefined): Place | null {
  const [row, start] = [rowsIn(state)[line], state.doc.line(line + 1).from];
  return row && piece ? { from: start + piece.from, to: start + piece.to, line, row, piece } : null;
}

export function rowAt(state: EditorState, at: number): { row: Row; line: number; from: number } {
  const { number, from } = state.doc.lineAt(at);
  return { row: rowsIn(state)[number - 1] as Row, line: number - 1, from };
}

export function wordAt(state: EditorState, at: number): Place | null {
  const { row, line, from } = rowAt(state, at);
  return placeOf(
    state,
    line,
    row.pieces.find((piece) => piece.from <= at - from && at - from <= piece.to),
  );
}

/** Between words, or in one that has no time yet, it is that of the word before. */
export function timeAt(state: EditorState, at: number): number | undefined {
  const { row, from } = rowAt(state, at);
  return row.pieces.findLast((piece) => piece.word && piece.from <= at - from)?.word?.start ?? startOf(row);
}

/** The last word that has started by then. */
export function spokenAt(state: EditorState, seconds: number): Place | null {
  const rows = rowsIn(state);
  const line = rows.findLastIndex((row) => (startOf(row) ?? Infinity) <= seconds);
  const started = (piece: Piece) => (piece.word?.start ?? Infinity) <= seconds;
  return line < 0 ? null : placeOf(state, line, rows[line]?.pieces.findLast(started));
}

/** The first such word after `at`, or the last before it, going round the end. */
export function nextWord(
  state: EditorState,
  at: number,
  isWanted: (piece: Piece) => boolean,
  step: 1 | -1,
): Place | null {
  const rows = rowsIn(state);
  const { line: first, from } = rowAt(state, at);
  for (let count = 0; count <= rows.length; count++) {
    const line = (first + step * count + 2 * rows.length) % rows.length;
    const isBeyond = (piece: Piece) => count > 0 || (step > 0 ? piece.from > at - from : piece.to < at - from);
    const found = rows[line]?.pieces.filter((piece) => isWanted(piece) && isBeyond(piece)).at(step > 0 ? 0 : -1);
    if (found) return placeOf(state, line, found);
  }
  return null;
}
