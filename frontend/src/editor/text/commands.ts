/** Edits that are more than typing. Each can be undone. */
import { isolateHistory } from "@codemirror/commands";
import type { Command, EditorView } from "@codemirror/view";
import { type Row, textOf } from "../rows";
import { putRow, rowsIn } from "./field";
import { type Place, rowAt, wordAt } from "./places";

const alone = isolateHistory.of("full");

export function changeRows(view: EditorView, changed: (row: Row, line: number) => Row): void {
  const effects = rowsIn(view.state).flatMap((old, line) => {
    const row = changed(old, line);
    return row === old ? [] : putRow.of({ at: view.state.doc.line(line + 1).from, row });
  });
  if (effects.length && !view.state.readOnly) view.dispatch({ effects, annotations: alone, userEvent: "change" });
}

/** Replaces the word between its marks. */
export function choose(view: EditorView, { from, row, piece }: Place, text: string): void {
  const [, lead = "", core = ""] =
    /^([^\p{L}\p{N}]*)(.*[\p{L}\p{N}])?/u.exec(row.text.slice(piece.from, piece.to)) ?? [];
  const changes = { from: from + lead.length, to: from + lead.length + core.length, insert: text };
  view.dispatch({
    changes,
    selection: { anchor: changes.from + text.length },
    annotations: alone,
    userEvent: "input.complete",
  });
}

export const markRight: Command = (view) => {
  const place = wordAt(view.state, view.state.selection.main.head);
  const word = place?.piece.word;
  if (!place || !word) return false;
  const sure = {
    ...place.piece,
    word: { ...word, text: textOf(place.row, place.piece), confidence: 1, alternatives: [] },
  };
  changeRows(view, (row) =>
    row === place.row ? { ...row, pieces: row.pieces.map((one) => (one === place.piece ? sure : one)) } : row,
  );
  return true;
};

/** The spaces at the cut go. */
export const splitTurn: Command = (view) => {
  const { state } = view;
  if (state.readOnly) return false;
  let { from, to } = state.selection.main;
  while (state.sliceDoc(from - 1, from) === " ") from--;
  while (state.sliceDoc(to, to + 1) === " ") to++;
  view.dispatch({
    changes: { from, to, insert: "\n" },
    selection: { anchor: from + 1 },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
};

export function joinToPrevious(view: EditorView): void {
  const { from } = cursorLine(view);
  view.dispatch({ changes: { from: from - 1, to: from }, selection: { anchor: from - 1 }, userEvent: "delete" });
}

export const cursorLine = (view: EditorView) => rowAt(view.state, view.state.selection.main.head);
