/** A row is a turn as a line of the editor: its text, and which word each stretch of that is. */
import type { Schemas } from "../api";

export type Word = Schemas["Word"];

/** A word's place in its row. One that was typed has no word until the server has given it times. */
export interface Piece {
  from: number;
  to: number;
  word: Word | null;
}

export interface Row {
  /** Stays through edits, so that a row can be paired with the turn that it came from. */
  readonly key: number;
  readonly speaker: string;
  readonly language: string;
  readonly text: string;
  readonly pieces: readonly Piece[];
}

/** Below this confidence, about one word in four is wrong. */
const UNSURE = 0.85;
const TOKEN = /[^\s\p{Cc}\p{Cs}]+(?:[\u00a0\u202f][^\s\p{Cc}\p{Cs}]+)*/gu;

let lastKey = 0;
export const newKey = () => ++lastKey;

export const isUnsure = (piece: Piece) => (piece.word?.confidence ?? 1) < UNSURE;
export const hasWords = (row: Row) => row.pieces.length > 0;
export const startOf = (row: Row) => row.pieces.find((piece) => piece.word)?.word?.start;
export const endOf = (row: Row) => row.pieces.findLast((piece) => piece.word)?.word?.end;

export function rowOf({ speaker, language, words }: Pick<Schemas["Turn"], "speaker" | "language" | "words">): Row {
  return { key: newKey(), speaker, language, ...laidOut(words.map((word) => [word.text, word])) };
}

/** The raw words. One that someone typed has no spoken form but its own. */
export function asSpoken(row: Row): Row {
  const bare = (text: string) => text.toLowerCase().replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}%]+$/gu, "") || text;
  return { ...row, ...laidOut(row.pieces.map((one) => [one.word?.spoken || bare(textOf(row, one)), one.word])) };
}

function laidOut(words: [string, Word | null][]): Pick<Row, "text" | "pieces"> {
  let from = 0;
  const pieces = words.map(([text, word]) => {
    const piece = { from, to: from + text.length, word };
    from = piece.to + 1;
    return piece;
  });
  return { text: words.map(([text]) => text).join(" "), pieces };
}

export function emptyRow(): Row {
  return rowOf({ speaker: "S1", language: "uk", words: [] });
}

/** Cuts a line into words. A known word stays itself if only its marks or its case have changed. */
export function piecesOf(text: string, known: readonly Piece[]): Piece[] {
  const tokens = [...text.matchAll(TOKEN)].map((found) => ({ from: found.index, to: found.index + found[0].length }));
  const pieces: Piece[] = [];
  for (let next = 0, first = 0, token = tokens[0]; token; token = tokens[++first]) {
    while ((known[next]?.to ?? Infinity) <= token.from) next++;
    const { from, to, word } = known[next] ?? { from: Infinity, to: 0, word: null };
    let last = first; // a word may hold spaces, as in "№ 5"
    while ((tokens[last + 1]?.from ?? Infinity) < to) last++;
    const end = tokens[last]?.to ?? token.to;
    const previous = pieces.at(-1);
    if (word && from < token.to && isSameWord(text.slice(token.from, end), word.text)) {
      pieces.push({ from: token.from, to: end, word });
      first = last;
    } else if (previous && /^[\p{Pd}\p{Pe}\p{Pf},.:;!?…]+$/u.test(text.slice(token.from, token.to))) {
      previous.to = token.to; // a dash belongs to the word before it
    } else {
      pieces.push({ ...token, word: null });
    }
  }
  return pieces;
}

function isSameWord(one: string, other: string): boolean {
  const bare = (text: string) =>
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(" ");
  return one === other || bare(one) === bare(other);
}

export function textOf(row: Row, piece: Piece): string {
  return tidied(row.text.slice(piece.from, piece.to));
}

function tidied(text: string): string {
  return text.match(TOKEN)?.join(" ") ?? "";
}

function remembered(describe: (row: Row) => string): (row: Row) => string {
  const known = new WeakMap<Row, string>();
  return (row) => known.get(row) ?? known.set(row, describe(row)).get(row) ?? "";
}

/** What a reader sees of a row. */
export const wording = remembered((row) => `${row.speaker}\n${row.language}\n${tidied(row.text)}`);

/** All that a save would change. */
export const content = remembered((row) => {
  const words = row.pieces.map((piece) => `${piece.word?.start} ${piece.word?.end} ${isUnsure(piece)}`);
  return `${wording(row)}\n${words}`;
});

export function typedTurn(row: Row): Schemas["TypedTurn"] {
  const words = row.pieces.map((piece) =>
    piece.word ? { ...piece.word, text: textOf(row, piece) } : textOf(row, piece),
  );
  return { speaker: row.speaker, language: row.language, words };
}

export function inLanguage(row: Row, language: string): Row {
  const moved = (word: Word | null) => (word?.language === row.language ? { ...word, language } : word);
  return { ...row, language, pieces: row.pieces.map((piece) => ({ ...piece, word: moved(piece.word) })) };
}
