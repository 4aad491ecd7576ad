/** What each of the page's keys does. */
import { redo, undo } from "@codemirror/commands";
import { openSearchPanel } from "@codemirror/search";
import { EditorView } from "@codemirror/view";
import { texts } from "../texts";
import { toast } from "../ui/toasts";
import type { Desk } from "./desk";
import { RATES, rate, SKIP_S } from "./player/player";
import { isUnsure, textOf } from "./rows";
import type { Action } from "./shortcuts";
import { nextWord } from "./text/places";

const t = texts({ none: "No unsure words are left.", or: "or" }, { none: "Непевних слів не лишилося.", or: "або" });

function toUnsure({ pane: { view }, player }: Desk, step: 1 | -1): void {
  const found = nextWord(view.state, view.state.selection.main.head, isUnsure, step);
  const word = found?.piece.word;
  if (!found || !word) {
    toast({ text: t.none });
    return;
  }
  const spoken = [textOf(found.row, found.piece), ...(word.alternatives ?? []).map((one) => one.text)].join(
    ` ${t.or} `,
  );
  const effects = [
    EditorView.scrollIntoView(found.from, { y: "nearest", yMargin: 120 }),
    EditorView.announce.of(spoken),
  ];
  // Selected without its marks, so that typing replaces only the word.
  const { index = 0, 0: core = "" } =
    /[\p{L}\p{N}](.*[\p{L}\p{N}])?/u.exec(view.state.sliceDoc(found.from, found.to)) ?? {};
  view.dispatch({ selection: { anchor: found.from + index, head: found.from + index + core.length }, effects });
  view.focus();
  player.hear(word.start);
}

function changeRate(step: 1 | -1): void {
  rate.value = RATES[RATES.indexOf(rate.value) + step] ?? rate.value;
}

export const actions: Record<Action, (desk: Desk) => unknown> = {
  play: ({ player }) => player.toggle(),
  rewind: ({ player }) => player.skip(-SKIP_S),
  forward: ({ player }) => player.skip(SKIP_S),
  playHere({ player, pane }) {
    player.seek(pane.cursorTime);
    player.play();
  },
  slower: () => changeRate(-1),
  faster: () => changeRate(1),
  nextUnsure: (desk) => toUnsure(desk, 1),
  previousUnsure: (desk) => toUnsure(desk, -1),
  turnMenu({ pane: { view }, turnMenu }) {
    const { left = 0, top = 0, bottom = 0 } = view.coordsAtPos(view.state.selection.main.head) ?? {};
    if (!view.state.readOnly) turnMenu.value = new DOMRect(left, top, 0, bottom - top);
  },
  undo: ({ written }) => undo(written.view),
  redo: ({ written }) => redo(written.view),
  find: ({ pane }) => openSearchPanel(pane.view),
  save: ({ autosave }) => autosave.now(),
};
