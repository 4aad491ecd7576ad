/** What is drawn on the text: speakers, doubts, languages, omissions and the word being spoken. Only what is in view. */
import { type EditorState, Facet, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, WidgetType } from "@codemirror/view";
import type { Schemas } from "../../api";
import { language } from "../../preferences";
import { colourOf, nameOf } from "../../speakers";
import { clock } from "../../texts";
import { hasPlace, type Omission, omissionNames } from "../omissions";
import { isUnsure, type Piece, type Row, startOf } from "../rows";
import { rowsIn } from "./field";
import { spokenAt } from "./places";

const DOUBTFUL = 0.5;
const MAIN_LANGUAGE = "uk";

export const surroundings = Facet.define<{
  speakers: Schemas["Speaker"][];
  missed: Omission[];
  contested: Set<number>;
}>();

export const setHeard = StateEffect.define<{ from: number; to: number } | null>();
const heardMark = Decoration.mark({ class: "heard" });
export const heard = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const set = effects.find((effect) => effect.is(setHeard));
    if (!set) return marks.map(changes);
    return Decoration.set(set.value ? heardMark.range(set.value.from, set.value.to) : []);
  },
  provide: (field) => EditorView.outerDecorations.from(field),
});

class OmissionChip extends WidgetType {
  constructor(
    readonly start: number,
    readonly label: string,
  ) {
    super();
  }
  eq = (other: OmissionChip) => other.label === this.label;
  ignoreEvent = () => false;
  toDOM() {
    const chip = Object.assign(document.createElement("span"), {
      className: "omission badge bad",
      textContent: this.label,
    });
    chip.dataset.start = String(this.start);
    return chip;
  }
}

const lasting = (seconds: number) =>
  Math.round(seconds).toLocaleString(language.value, { style: "unit", unit: "second" });

function wordMark(piece: Piece, row: Row): Decoration | null {
  const language = piece.word?.language ?? row.language;
  const classes = [
    isUnsure(piece) && "unsure",
    (piece.word?.confidence ?? 1) < DOUBTFUL && "doubtful",
    language !== row.language && language !== "und" && "foreign",
  ].filter(Boolean);
  return classes.length ? Decoration.mark({ class: classes.join(" "), attributes: { lang: language } }) : null;
}

function chips(state: EditorState, missed: Omission[], from: number, to: number): Range<Decoration>[] {
  const rows = rowsIn(state).slice(state.doc.lineAt(from).number - 1, state.doc.lineAt(to).number + 1);
  const starts = rows.flatMap((row) => startOf(row) ?? []);
  const [since, until] = [from ? (starts[0] ?? 0) : 0, to < state.doc.length ? (starts.at(-1) ?? 0) : Infinity];
  return missed.flatMap((omission) => {
    const { kind, start, end } = omission;
    if (!hasPlace(omission) || start < since || start > until) return [];
    const last = spokenAt(state, end - 0.001)?.piece.word;
    if (kind === "speech_without_words" && last && last.start >= start && !last.spoken) return []; // typed in since
    const widget = new OmissionChip(
      start,
      `${omissionNames[kind]}${end - start >= 1 ? `, ${lasting(end - start)}` : ""}`,
    );
    const before = spokenAt(state, start - 0.001);
    return Decoration.widget({ widget, side: before ? 1 : -1 }).range(before?.to ?? 0);
  });
}

function decorations({ state, viewport, visibleRanges }: EditorView): DecorationSet {
  const { speakers = [], missed = [], contested } = state.facet(surroundings)[0] ?? {};
  const found = chips(state, missed, viewport.from, viewport.to);
  for (let number = state.doc.lineAt(viewport.from).number; number <= state.doc.lineAt(viewport.to).number; number++) {
    const [row, { from }] = [rowsIn(state)[number - 1] as Row, state.doc.line(number)];
    const start = startOf(row);
    const when = [start !== undefined && clock(start), row.language !== MAIN_LANGUAGE && row.language.toUpperCase()];
    const attributes = {
      class: `turn voice-${colourOf(row.speaker)}${contested?.has(row.key) ? " contested" : ""}`,
      lang: row.language,
      "data-speaker": nameOf(row.speaker, speakers),
      "data-when": when.filter(Boolean).join(" · "),
    };
    found.push(Decoration.line({ attributes }).range(from));
    for (const piece of row.pieces) {
      const mark = wordMark(piece, row);
      if (mark && visibleRanges.some((range) => range.from < from + piece.to && from + piece.from < range.to)) {
        found.push(mark.range(from + piece.from, from + piece.to));
      }
    }
  }
  return Decoration.set(found, true);
}

export const marks = ViewPlugin.define(
  (view) => ({
    shown: decorations(view),
    update({ state, startState, viewportChanged }) {
      const isSame =
        rowsIn(state) === rowsIn(startState) && state.facet(surroundings) === startState.facet(surroundings);
      if (viewportChanged || !isSame) this.shown = decorations(view);
    },
  }),
  { decorations: (plugin) => plugin.shown },
);
