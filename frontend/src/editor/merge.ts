/** Compares lists of rows: what is to be saved, and how other people's changes go in among one's own. */
import { content, hasWords, newKey, piecesOf, type Row, startOf, wording } from "./rows";

/** Rows to put in place of those from `from` up to `to`. */
export interface Splice {
  from: number;
  to: number;
  rows: Row[];
}

type Rows = readonly Row[];
type Aspect = (row: Row) => string;

/** Cuts the lists before each row whose key they all have. Each stretch is a slice of every list. */
export function stretches<Lists extends Rows[]>(...lists: Lists): { [Each in keyof Lists]: Row[] }[] {
  const places = lists.map((rows) => new Map(rows.map((row, place) => [hasWords(row) ? row.key : 0, place])));
  const cuts: number[][] = [];
  for (const row of lists[0] ?? []) {
    const cut = places.map((place) => place.get(row.key) ?? -1);
    if (cut.every((place, list) => place > (cuts.at(-1)?.[list] ?? -1))) cuts.push(cut);
  }
  cuts[0] = lists.map(() => 0);
  return cuts.map((cut, next) => lists.map((rows, list) => rows.slice(cut[list], cuts[next + 1]?.[list])) as never);
}

/** The least that turns `base` into `rows`, in order. */
export function splices(base: Rows, rows: Rows): Splice[] {
  const found: Splice[] = [];
  const itself = (row: Row) => `${row.key} ${content(row)}`;
  let from = 0;
  for (const [was, now] of stretches(base, rows.filter(hasWords))) {
    const head = sharedHead(was, now, itself);
    if (head < Math.max(was.length, now.length)) {
      const tail = sharedTail(was.slice(head), now.slice(head), itself);
      found.push({ from: from + head, to: from + was.length - tail, rows: now.slice(head, now.length - tail) });
    }
    from += was.length;
  }
  return found;
}

export function applied(base: Rows, changes: readonly Splice[]): Row[] {
  const kept = changes.flatMap((one, place) => [...base.slice(changes[place - 1]?.to, one.from), ...one.rows]);
  return [...kept, ...base.slice(changes.at(-1)?.to)];
}

/** Gives rows from the server the keys of the rows that they took the place of. */
export function rekeyed(arrived: Rows, replaced: Rows): Row[] {
  if (isSame(arrived, replaced, wording))
    return arrived.map((row, place) => ({ ...row, key: replaced[place]?.key ?? row.key }));
  const free = new Set(replaced);
  const keys = new Map<Row, number>();
  for (const likeness of [(row: Row) => `${startOf(row)} ${wording(row)}`, wording, (row: Row) => `${startOf(row)}`]) {
    const alike = Map.groupBy(free, likeness);
    for (const row of arrived.filter((one) => !keys.has(one))) {
      const source = alike.get(likeness(row))?.shift();
      if (source && free.delete(source)) keys.set(row, source.key);
    }
  }
  return arrived.map((row) => ({ ...row, key: keys.get(row) ?? row.key }));
}

/** Where both changed the same turn, `mine` stays, and the keys of both sides are `contested`. */
export function merge(base: Rows, mine: Rows, theirs: Rows): { rows: Row[]; contested: number[] } {
  const contested: number[] = [];
  const rows = stretches(base, mine, theirs).flatMap(([was, typed, stored]) => {
    const worded = typed.filter(hasWords);
    const both = merged(was, worded, stored);
    if (!both) contested.push(...[...typed, ...stored].map((row) => row.key));
    // An empty line is where someone is about to type.
    if (!both || both.length !== worded.length)
      return both ? [...both, ...typed.filter((row) => !hasWords(row))] : typed;
    return typed.map((row) => (hasWords(row) ? asTyped(both[worded.indexOf(row)] ?? row, row) : row));
  });
  // An empty line may still bear the key of a turn that has come back.
  const owners = new Map([...rows, ...rows.filter(hasWords)].map((row) => [row.key, row]));
  return { rows: rows.map((row) => (owners.get(row.key) === row ? row : { ...row, key: newKey() })), contested };
}

function merged(base: Rows, mine: Rows, theirs: Rows): Rows | null {
  if (isSame(base, mine, content)) return theirs;
  if (isSame(base, theirs, wording)) return mine;
  if (isSame(mine, theirs, wording)) return theirs;
  // One side changed only the beginning, and the other only what follows it.
  for (const [early, late] of [
    [mine, theirs],
    [theirs, mine],
  ] as const) {
    const head = sharedHead(base, late, late === mine ? content : wording);
    const rest = base.length - head;
    if (sharedTail(base, early, early === mine ? content : wording) >= rest) {
      return [...early.slice(0, early.length - rest), ...late.slice(head)];
    }
  }
  return null;
}

/** The stored row, with the spacing that it has in the editor: a space just typed must not vanish. */
function asTyped(stored: Row, typed: Row): Row {
  if (stored.text === typed.text || wording(stored) !== wording(typed)) return stored;
  const known = stored.pieces.map((piece, place) => ({ ...(typed.pieces[place] ?? piece), word: piece.word }));
  return { ...stored, text: typed.text, pieces: piecesOf(typed.text, known) };
}

function sharedHead(one: Rows, other: Rows, aspect: Aspect): number {
  const differs = one.findIndex(
    (row, place) => row !== other[place] && !(other[place] && aspect(row) === aspect(other[place])),
  );
  return differs < 0 ? one.length : differs;
}

function sharedTail(one: Rows, other: Rows, aspect: Aspect): number {
  return sharedHead(one.toReversed(), other.toReversed(), aspect);
}

function isSame(one: Rows, other: Rows, aspect: Aspect): boolean {
  return one.length === other.length && sharedHead(one, other, aspect) === one.length;
}
