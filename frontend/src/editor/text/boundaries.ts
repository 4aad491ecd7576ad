/** Keeps ordinary editing from running turns together by accident. */
import { EditorSelection, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { newKey, piecesOf, type Row } from "../rows";
import { putRow, rowsIn } from "./field";

/** When two turns are joined, a space keeps their words apart. */
const spaced = EditorState.transactionFilter.of((transaction) => {
  const { startState, changes, newSelection } = transaction;
  const at = newSelection.main.head;
  const isJoin = transaction.isUserEvent("delete") && changes.length === changes.newLength + 1;
  if (!isJoin || at < 1 || !/^\S\n\S$/.test(startState.sliceDoc(at - 1, at + 2))) return transaction;
  return [transaction, { changes: { from: at, insert: " " }, selection: { anchor: at + 1 }, sequential: true }];
});

/** A triple click also selects the line break, and typing would then give the text to the next speaker. */
const withoutBreak = EditorState.transactionFilter.of((transaction) => {
  const { from, to } = transaction.newSelection.main;
  const line = transaction.newDoc.lineAt(from);
  const isWholeLine = transaction.isUserEvent("select.pointer") && from === line.from && to === line.to + 1;
  return isWholeLine ? [transaction, { selection: EditorSelection.range(from, line.to) }] : transaction;
});

let copied: readonly Row[] = [];

/** A whole turn that is pasted keeps its speaker and its language. */
const pastedTurns = [
  EditorView.clipboardOutputFilter.of((text, state) => {
    const { from, to } = state.selection.main;
    copied = rowsIn(state).slice(state.doc.lineAt(from).number - 1, state.doc.lineAt(to).number);
    return text;
  }),
  EditorState.transactionExtender.of((transaction) => {
    if (!transaction.isUserEvent("input.paste")) return null;
    const sources = Map.groupBy(copied, (row) => row.text);
    const effects: ReturnType<typeof putRow.of>[] = [];
    transaction.changes.iterChanges((_from, _to, start, _end, inserted) => {
      for (let number = 1; number <= inserted.lines; number++) {
        const { from, text } = inserted.line(number);
        const source = sources.get(text)?.shift();
        if (source)
          effects.push(putRow.of({ at: start + from, row: { ...source, key: newKey(), pieces: piecesOf(text, []) } }));
      }
    });
    return { effects };
  }),
];

export const boundaries = [spaced, withoutBreak, pastedTurns];
