/** The rows as editor state: one for each line, carried through every edit and every undo. */
import { invertedEffects } from "@codemirror/commands";
import {
  ChangeSet,
  type EditorState,
  StateEffect,
  StateField,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { applied, stretches } from "../merge";
import { emptyRow, newKey, type Piece, piecesOf, type Row } from "../rows";

/** Gives the line at `at` this row. If its text is another by now, it takes only the speaker and the language. */
export const putRow = StateEffect.define<{ at: number; row: Row }>({
  map: ({ at, row }, changes) => ({ at: changes.mapPos(at), row }),
});
const putAll = StateEffect.define<readonly Row[]>();

/** Lines that a transaction changes, numbered from 0, and its changes counted from the first one's start. */
interface Block {
  first: number;
  last: number;
  start: number;
  changes: { from: number; to: number; insert: string }[];
}

export const rowsField = StateField.define<readonly Row[]>({
  create: () => [],
  update(before, transaction) {
    const all = transaction.effects.find((effect) => effect.is(putAll));
    if (all) return all.value;
    const rows = transaction.docChanged ? edited(before, transaction) : before;
    const put = transaction.effects.flatMap((effect) => (effect.is(putRow) ? [effect.value] : []));
    return put.length ? withRows(rows, put, transaction) : rows;
  },
});

export const rowsIn = (state: EditorState) => state.field(rowsField);

export function rowsFrom(given: readonly Row[]) {
  const rows = given.length ? given : [emptyRow()];
  const undone = invertedEffects.of((transaction) => {
    const { startState, state } = transaction;
    const [before, after] = [rowsIn(startState), rowsIn(state)];
    if (before === after) return [];
    const staying = new Set(after);
    return before.flatMap((row, line) =>
      staying.has(row) ? [] : putRow.of({ at: startState.doc.line(line + 1).from, row }),
    );
  });
  return { doc: joined(rows), extension: [rowsField.init(() => rows), undone] };
}

/** The least change of text that shows these rows, so that the cursor stays where it is. */
export function showing(state: EditorState, rows: readonly Row[]): TransactionSpec {
  const changes = [];
  let from = 0;
  for (const [was, now] of stretches(rowsIn(state), rows)) {
    const [old, text] = [joined(was), joined(now)];
    let [head, tail] = [0, 0];
    if (old !== text) {
      const shorter = Math.min(old.length, text.length);
      while (head < shorter && old[head] === text[head]) head++;
      while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
      changes.push({ from: from + head, to: from + old.length - tail, insert: text.slice(head, text.length - tail) });
    }
    from += old.length + 1;
  }
  return { changes, effects: putAll.of(rows) };
}

const joined = (rows: readonly Row[]) => rows.map((row) => row.text).join("\n");

function withRows(rows: readonly Row[], put: { at: number; row: Row }[], { newDoc }: Transaction): Row[] {
  const changed = [...rows];
  const lines = new Map(
    put.filter(({ at }) => newDoc.lineAt(at).from === at).map(({ at, row }) => [newDoc.lineAt(at).number - 1, row]),
  );
  const taken = new Set(rows.filter((_, line) => !lines.has(line)).map((row) => row.key));
  for (const [line, row] of lines) {
    const now = rows[line] ?? row;
    const key = taken.has(row.key) ? newKey() : row.key;
    taken.add(key);
    changed[line] = { ...(now.text === row.text ? row : now), key, speaker: row.speaker, language: row.language };
  }
  return changed;
}

function edited(rows: readonly Row[], { changes, startState: { doc } }: Transaction): Row[] {
  const blocks: Block[] = [];
  changes.iterChanges((from, to, _from, _to, inserted) => {
    const line = doc.lineAt(from);
    let block = blocks.at(-1);
    if (!block || block.last < line.number - 1) {
      block = { first: line.number - 1, last: 0, start: line.from, changes: [] };
      blocks.push(block);
    }
    block.last = doc.lineAt(to).number - 1;
    block.changes.push({ from: from - block.start, to: to - block.start, insert: inserted.toString() });
  });
  return applied(
    rows,
    blocks.map(({ first, last, changes }) => ({
      from: first,
      to: last + 1,
      rows: rewritten(rows.slice(first, last + 1), changes),
    })),
  );
}

/** A new line has the speaker of the first character that survives in it. */
function rewritten(old: Row[], specs: Block["changes"]): Row[] {
  const before = joined(old);
  const changes = ChangeSet.of(specs, before.length);
  const text =
    specs.map((one, place) => before.slice(specs[place - 1]?.to, one.from) + one.insert).join("") +
    before.slice(specs.at(-1)?.to);
  const known: Piece[] = [];
  const survivors: { from: number; to: number; row: Row }[] = [];
  let start = 0;
  for (const row of old) {
    const end = start + row.text.length;
    changes.iterGaps((from, now, length) => {
      const [first, last] = [Math.max(from, start), Math.min(from + length, end)];
      if (first < last) survivors.push({ from: now + first - from, to: now + last - from, row });
    });
    for (const { from, to, word } of row.pieces) {
      const moved = { from: changes.mapPos(start + from, 1), to: changes.mapPos(start + to, -1), word };
      if (word && moved.from < moved.to) known.push(moved);
    }
    start = end + 1;
  }
  const lines = text.split("\n");
  const unused = new Set(old);
  let [source, from] = [old[0] as Row, 0];
  return lines.map((line) => {
    const [lineFrom, lineTo] = [from, from + line.length];
    const isInside = (one: { from: number; to: number }) => one.from < lineTo && one.to > lineFrom;
    source = (line && survivors.find(isInside)?.row) || source;
    const own = known
      .filter(isInside)
      .map((one) => ({ from: one.from - lineFrom, to: one.to - lineFrom, word: one.word }));
    const key = (line || lines.length === 1) && unused.delete(source) ? source.key : newKey();
    from = lineTo + 1;
    return { ...source, key, text: line, pieces: piecesOf(line, own) };
  });
}
