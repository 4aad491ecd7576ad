/** One open recording: its text, its audio and its saving, joined. */
import { history, historyKeymap, isolateHistory, standardKeymap } from "@codemirror/commands";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { computed, signal } from "@preact/signals";
import { may } from "../api";
import { nameOf } from "../speakers";
import { Autosave } from "./autosave";
import { uniqueText } from "./journal";
import { type Link, linkTo } from "./link";
import type { Omission } from "./omissions";
import { type Opened, opened } from "./opening";
import { Player } from "./player/player";
import { asSpoken, type Row } from "./rows";
import { type Sheet, Sync } from "./sync";
import { alternatives } from "./text/alternatives";
import { boundaries } from "./text/boundaries";
import { splitTurn } from "./text/commands";
import { rowsIn, showing } from "./text/field";
import { type TypedName, watchNames } from "./text/names";
import { Pane } from "./text/pane";
import { rowAt } from "./text/places";

/** The last save of the desk before this one; the next may be of the same recording. */
let closing = Promise.resolve();

export class Desk {
  readonly missed: Omission[];
  readonly player: Player;
  readonly sync: Sync;
  readonly autosave: Autosave;
  readonly written: Pane;
  /** The raw words, read-only, while they are shown. */
  readonly spoken = signal<Pane | null>(null);
  /** Where the menu of the cursor's turn is open. */
  readonly turnMenu = signal<DOMRect | null>(null);
  readonly typedName = signal<TypedName | null>(null);

  static async open(id: number): Promise<Desk> {
    await closing;
    return new Desk(id, linkTo(id), await opened(id, linkTo(id)));
  }

  private constructor(
    readonly id: number,
    link: Link,
    readonly start: Opened,
  ) {
    this.missed = start.draft.missed;
    this.player = new Player(id, start.draft.duration);
    const sheet: Sheet = {
      rows: () => rowsIn(this.written.view.state),
      show: (rows, how) => this.show(rows, how?.isUndoable),
    };
    this.sync = new Sync(link, sheet, { ...start, speakers: start.draft.speakers }, uniqueText);
    this.written = this.newPane(start.rows, [
      EditorState.readOnly.of(!may("editor")),
      history({ minDepth: 1000 }),
      alternatives,
      boundaries,
      keymap.of([{ key: "Enter", run: splitTurn, shift: splitTurn }, ...historyKeymap]),
      watchNames((name) => queueMicrotask(() => (this.typedName.value = name))),
      EditorView.updateListener.of(({ transactions }) => {
        const isEdit = (one: Transaction) =>
          rowsIn(one.state) !== rowsIn(one.startState) && !one.annotation(Transaction.remote);
        if (transactions.some(isEdit)) this.autosave.touched();
      }),
    ]);
    this.autosave = new Autosave(this.sync, start.journal);
  }

  /** The one that is shown. */
  get pane(): Pane {
    return this.spoken.value ?? this.written;
  }

  goTo(seconds: number): void {
    this.player.seek(seconds);
    this.pane.reveal(this.player.time.peek());
  }

  showSpoken(isShown: boolean): void {
    const rows = rowsIn(this.written.view.state);
    const seconds = this.pane.cursorTime;
    this.spoken.peek()?.destroy();
    this.spoken.value = isShown ? this.newPane(rows.map(asSpoken), EditorState.readOnly.of(true)) : null;
    this.pane.reveal(seconds, { scrolls: false });
  }

  close(): void {
    this.player.close();
    this.start.stranded?.journal.close();
    closing = this.autosave
      .close()
      .then(() => [this.written, this.spoken.peek()].forEach((pane) => void pane?.destroy()));
  }

  private newPane(rows: readonly Row[], extensions: Extension): Pane {
    const keys = computed(() => this.sync.conflicts.value.flatMap(({ mine }) => mine.map((row) => row.key)).join());
    return new Pane({
      rows,
      player: this.player,
      around: () => ({
        speakers: this.sync.speakers.value,
        missed: this.missed,
        contested: new Set(keys.value.split(",").map(Number)),
      }),
      onSpeakerClick: (at) => (this.turnMenu.value = at),
      extensions: [extensions, keymap.of(standardKeymap), this.announcingSpeakers()],
    });
  }

  /** A screen reader does not read the margin while the cursor moves. */
  private announcingSpeakers(): Extension {
    return EditorState.transactionExtender.of((transaction) => {
      const { startState, newSelection, docChanged } = transaction;
      if (docChanged || !transaction.selection) return null;
      const [was, now] = [startState.selection, newSelection].map(
        ({ main }) => rowAt(startState, main.head).row.speaker,
      );
      return now && was !== now ? { effects: EditorView.announce.of(nameOf(now, this.sync.speakers.peek())) } : null;
    });
  }

  private show(rows: readonly Row[], isUndoable = false): void {
    const { view } = this.written;
    const now = rowsIn(view.state);
    if (rows.length === now.length && rows.every((row, line) => row === now[line])) return;
    const remote = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    view.dispatch({ ...showing(view.state, rows), annotations: isUndoable ? isolateHistory.of("full") : remote });
    const spoken = this.spoken.peek()?.view;
    spoken?.dispatch(showing(spoken.state, rows.map(asSpoken)));
  }
}
