/** Editors at work on one text, through the editor's real state and sync, against a model of the server's rules. */
import { history, isolateHistory, redo, undo } from "@codemirror/commands";
import { EditorState, Transaction, type TransactionSpec } from "@codemirror/state";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Schemas } from "../api";
import type { Link } from "./link";
import { hasWords, type Word, wording } from "./rows";
import { Stored } from "./stored";
import { Sync } from "./sync";
import { rowsFrom, rowsIn, showing } from "./text/field";
import { resumed } from "./unsent";

type Turn = Schemas["Turn"];
const refusal = (status: number) => Object.assign(new Error(), { status });
const word = (text: string, start: number): Word => ({
  text,
  start,
  end: start,
  confidence: 0.9,
  language: "uk",
  spoken: text,
});

class Server {
  private readonly versions: Turn[][];
  private readonly tokens = new Set<unknown>();
  /** What becomes of the next save. */
  fate: "arrives" | "lost" | "unanswered" = "arrives";

  constructor(texts: string[]) {
    const words = (text: string, turn: number) => text.split(" ").map((one, place) => word(one, turn * 100 + place));
    this.versions = [texts.map((text, turn) => this.turn((turn + 1) * 2 ** 40, `S${turn + 1}`, words(text, turn)))];
  }

  get turns(): Turn[] {
    return this.versions.at(-1) ?? [];
  }

  readonly link: Link = {
    draft: async (version) => ({
      ...this.changes([], version?.revision),
      content: "",
      duration: 0,
      missed: [],
      video: false,
    }),
    changes: async ({ revision }) => this.changes(this.versions[revision] ?? []),
    save: async ({ base, edits, token }) => {
      const [fate, known] = [this.fate, this.versions[base.revision] ?? []];
      this.fate = "arrives";
      if (fate === "lost") throw refusal(0);
      if (!this.tokens.has(token)) this.store(known, edits);
      this.tokens.add(token);
      const changes = this.changes(known);
      await null; // the user may type while the answer travels
      if (fate === "unanswered") throw refusal(0);
      return changes;
    },
  };

  private store(known: Turn[], edits: Schemas["Edit"][]): void {
    let now = this.turns;
    for (const { start, stop, turns } of edits.toReversed()) {
      const inRun = (all: Turn[]) => all.filter(({ position }) => start <= position && position < stop);
      const [was, old] = [inRun(known), inRun(now)];
      if (was.length !== old.length || was.some((turn, place) => turn !== old[place])) throw refusal(409);
      const [before, after] = [now.filter((one) => one.position < start), now.filter((one) => one.position >= stop)];
      const floor = [...before, ...old].at(-1)?.position ?? 0;
      const step = ((after[0]?.position ?? floor + 2 ** 40) - floor) / (turns.length + 1);
      const made = turns.map(({ speaker, words }, place) => {
        const timed = words.map((one) =>
          typeof one === "string" ? { ...word(one, -this.versions.length), spoken: "" } : one,
        );
        return this.turn(old[place]?.position ?? Math.floor(floor + step * (place + 1)), speaker, timed);
      });
      now = [...before, ...made, ...after];
    }
    this.versions.push(now);
  }

  private turn(position: number, speaker: string, words: Word[]): Turn {
    return { position, speaker, language: "uk", start: 0, end: 0, text: words.map((one) => one.text).join(" "), words };
  }

  private changes(known: Turn[], revision = this.versions.length - 1): Schemas["Changes"] {
    const now = this.versions[revision] ?? [];
    return {
      version: { transcript: 1, revision },
      turns: now.filter((turn) => !known.includes(turn)),
      gone: known.map((turn) => turn.position).filter((position) => !now.some((turn) => turn.position === position)),
      speakers: Array.from({ length: 9 }, (_, place) => ({ label: `S${place + 1}`, name: null, naming: null })),
    };
  }
}

let tokens = 0;

class Editor {
  state!: EditorState;
  sync!: Sync;

  constructor(private readonly server: Server) {}

  /** As when its tab has been closed, if it was open. */
  async open(): Promise<this> {
    const left = JSON.parse(JSON.stringify(this.sync?.unsent() ?? null));
    const stored = new Stored().after(await this.server.link.draft(left?.version));
    const start = left ? resumed(stored.rows, left) : { rows: stored.rows, flight: null, contested: new Set<number>() };
    if (!start) throw new Error("the unsent edits do not fit");
    const { doc, extension } = rowsFrom(start.rows);
    this.state = EditorState.create({ doc, extensions: [extension, history()] });
    const sheet = {
      rows: () => rowsIn(this.state),
      show: (rows: Parameters<typeof showing>[1]) =>
        this.do({ ...showing(this.state, rows), annotations: Transaction.addToHistory.of(false) }),
    };
    this.sync = new Sync(this.server.link, sheet, { ...start, stored, speakers: [] }, () => String(tokens++));
    return this;
  }

  do(spec: TransactionSpec): void {
    this.dispatch(this.state.update(spec));
  }

  dispatch = ({ state }: Transaction): void => {
    this.state = state;
    expect(
      rowsIn(state)
        .map((row) => row.text)
        .join("\n"),
    ).toBe(state.doc.toString());
    expect(new Set(rowsIn(state).map((row) => row.key)).size).toBe(state.doc.lines);
    this.sync.unsent();
  };

  replace(old: string, insert: string): void {
    const from = this.state.doc.toString().indexOf(old);
    this.do({ changes: { from, to: from + old.length, insert }, annotations: isolateHistory.of("full") });
  }

  async exchange(): Promise<void> {
    await this.sync.exchange(() => {}).catch((error) => error.status === 0 || Promise.reject(error));
    this.sync.unsent();
  }

  async settle(): Promise<void> {
    for (let round = 0; round < 4; round++) await this.exchange();
  }
}

async function together(...texts: string[]): Promise<[Server, Editor, Editor]> {
  const server = new Server(texts);
  return [server, await new Editor(server).open(), await new Editor(server).open()];
}

const times = (server: Server) =>
  server.turns.map((turn) => [turn.speaker, ...turn.words.map((one) => `${one.text}@${one.start}`)].join(" "));
const texts = (server: Server) => server.turns.map((turn) => turn.text);

test("of two equal words, the one that stays keeps its own time", async () => {
  const [server, editor] = await together("так так так далі");
  editor.replace("так ", "");
  editor.replace("далі", "«Далі» —");
  await editor.settle();
  expect(times(server)).toEqual(["S1 так@1 так@2 «Далі» —@3"]);
});

test("undo brings back the times and the speaker of what was saved as joined or deleted", async () => {
  const [server, editor] = await together("а б", "в г", "д е");
  const before = times(server);
  editor.replace("б\nв", "ж");
  await editor.settle();
  editor.replace("а ж г\n", "");
  await editor.settle();
  expect(times(server)).toEqual(["S3 д@200 е@201"]);
  while (undo(editor));
  await editor.settle();
  expect(times(server)).toEqual(before);
});

test("a space or a new line just typed outlives the save", async () => {
  const [server, editor] = await together("а б", "в г");
  editor.replace("б", "б нове  \n");
  await editor.settle();
  expect(editor.state.doc.toString()).toBe("а б нове  \n\nв г");
  expect(texts(server)).toEqual(["а б нове", "в г"]);
});

test("an edit merges with the deletion of the next turn", async () => {
  const [server, one, other] = await together("а б", "в г", "д е");
  one.replace("\nв г", "");
  other.replace("б", "ю");
  for (const editor of [one, other, one]) await editor.settle();
  expect(texts(server)).toEqual(["а ю", "д е"]);
  expect(one.state.doc.toString()).toBe("а ю\nд е");
});

test.each([
  ["mine", "а друге"],
  ["theirs", "а перше"],
] as const)("a conflict holds back only its own turn, through a reload, until %s is chosen", async (side, chosen) => {
  const [server, one, other] = await together("а б", "в г");
  one.replace("б", "перше");
  other.replace("б", "друге");
  other.replace("в г", "в інше");
  await one.settle();
  await other.settle();
  await (await other.open()).settle();
  expect(texts(server)).toEqual(["а перше", "в інше"]);
  expect(other.state.doc.toString()).toBe("а друге\nв інше");
  for (const conflict of other.sync.conflicts.value) other.sync.resolve(conflict, side);
  await other.settle();
  expect(texts(server)).toEqual([chosen, "в інше"]);
  expect(other.sync.unsent()).toBeNull();
});

const TEXTS = ["а б в", "г д", "е", "ж з и", "к л", "м н о"];
const place = fc.nat(1000);
const network = [
  fc.record({
    kind: fc.constant("exchange" as const),
    fate: fc.constantFrom("arrives", "arrives", "lost", "unanswered"),
  }),
  fc.record({ kind: fc.constantFrom("start", "reload") }),
];

/** "start" begins an exchange whose answer comes only after the next step. */
async function act(server: Server, editor: Editor, step: { kind: string; fate?: Server["fate"] }, type: () => void) {
  server.fate = step.fate ?? "arrives";
  if (step.kind === "reload") await editor.open();
  else if (step.kind === "exchange") await editor.exchange();
  else if (step.kind === "start") await Promise.all([editor.exchange(), type()]);
  else type();
  server.fate = "arrives";
}

test("alone, whatever is typed and whatever the network does, the server ends with what is shown", async () => {
  const typing = fc.record({
    at: place,
    length: fc.nat(7),
    insert: fc.constantFrom("", "", "я", " ", "\n", " ю, ", "х\n\nц"),
  });
  const kinds = fc.oneof(...network, fc.record({ kind: fc.constantFrom("type", "type", "undo", "redo") }));
  const property = fc.asyncProperty(
    fc.array(fc.tuple(kinds, typing), { maxLength: 40, size: "max" }),
    async (steps) => {
      const [server, editor] = await together(...TEXTS);
      for (const [step, { at, length, insert }] of steps) {
        await act(server, editor, step, () => {
          const size = editor.state.doc.length;
          const from = at % (size + 1);
          if (step.kind === "undo" || step.kind === "redo") (step.kind === "undo" ? undo : redo)(editor);
          else editor.do({ changes: { from, to: Math.min(size, from + length), insert } });
        });
        expect(editor.sync.conflicts.value).toEqual([]);
      }
      const shown = rowsIn(editor.state).filter(hasWords).map(wording);
      await editor.settle();
      expect(editor.sync.unsent()).toBeNull();
      expect(server.turns.map((turn) => `${turn.speaker}\nuk\n${turn.text}`)).toEqual(shown);
      for (const { spoken, start } of server.turns.flatMap((turn) => turn.words).filter((one) => one.spoken)) {
        expect(TEXTS[Math.floor(start / 100)]?.split(" ")[start % 100]).toBe(spoken);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
}, 60_000);

test("together, every word typed is stored exactly once or is shown in a conflict", async () => {
  const kinds = fc.oneof(...network, fc.record({ kind: fc.constant("type") }));
  const typing = fc.record({ who: fc.nat(1), at: place, how: fc.constantFrom("word", "word", "split", "join") });
  const property = fc.asyncProperty(
    fc.array(fc.tuple(kinds, typing), { maxLength: 30, size: "max" }),
    async (steps) => {
      const [server, ...editors] = await together(...TEXTS);
      const typed = TEXTS.join(" ").split(" ");
      for (const [step, { who, at, how }] of steps) {
        const editor = editors[who] as Editor;
        await act(server, editor, step, () => {
          const gaps = [...editor.state.doc.toString().matchAll(how === "join" ? /\n/g : / /g)];
          const from = gaps[at % gaps.length]?.index;
          if (from === undefined) return;
          if (how === "word") typed.push(`w${typed.length}`);
          editor.do({
            changes: { from, to: from + 1, insert: { word: ` ${typed.at(-1)} `, split: "\n", join: " " }[how] },
          });
        });
      }
      for (const editor of [...editors, ...editors]) await editor.settle();
      const stored = texts(server).join(" ").split(" ");
      const held = editors.flatMap(({ sync }) =>
        sync.conflicts.value.flatMap(({ mine }) => mine.flatMap((row) => row.text.split(" "))),
      );
      expect(new Set(stored).size).toBe(stored.length);
      expect(typed.filter((one) => !stored.includes(one) && !held.includes(one))).toEqual([]);
      for (const editor of editors.filter(({ sync }) => !sync.conflicts.value.length)) {
        expect(editor.state.doc.toString()).toBe(texts(server).join("\n"));
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
}, 60_000);
