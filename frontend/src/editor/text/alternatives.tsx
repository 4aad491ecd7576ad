/** What else an unsure word may be. It shows while the cursor is in the word, and never takes the focus from typing. */
import type { EditorState } from "@codemirror/state";
import { type EditorView, keymap, showTooltip } from "@codemirror/view";
import { Check } from "lucide-preact";
import { render } from "preact";
import { texts } from "../../texts";
import { isUnsure } from "../rows";
import { choose, markRight } from "./commands";
import { rowsField } from "./field";
import { type Place, wordAt } from "./places";

const KEYS = [1, 2, 3, 4];
const t = texts(
  { others: "What else it may be", right: "It is right" },
  { others: "Інші варіанти слова", right: "Правильно" },
);

function doubted(state: EditorState): Place | null {
  const place = state.readOnly ? null : wordAt(state, state.selection.main.head);
  return place &&
    isUnsure(place.piece) &&
    state.selection.main.from >= place.from &&
    state.selection.main.to <= place.to
    ? place
    : null;
}

function chooseNumber(view: EditorView, number: number): boolean {
  const place = doubted(view.state);
  const other = place?.piece.word?.alternatives?.[number - 1];
  if (place && other) choose(view, place, other.text);
  return !!other;
}

function Choices({ view, place }: { view: EditorView; place: Place | null }) {
  const others = place?.piece.word?.alternatives ?? [];
  return (
    <div role="toolbar" aria-label={t.others} onMouseDown={(event) => event.preventDefault()}>
      {others.map(({ text }, index) => (
        <button
          key={text}
          type="button"
          class="quiet"
          title={`Alt+${index + 1}`}
          onClick={() => chooseNumber(view, index + 1)}
        >
          {text}
        </button>
      ))}
      <button type="button" class="quiet right" title="Alt+Enter" onClick={() => markRight(view)}>
        <Check />
        {t.right}
      </button>
    </div>
  );
}

function create(view: EditorView) {
  const dom = Object.assign(document.createElement("div"), { className: "alternatives" });
  const update = () => render(<Choices view={view} place={doubted(view.state)} />, dom);
  update();
  return { dom, update, offset: { x: -6, y: 6 }, destroy: () => render(null, dom) };
}

export const alternatives = [
  showTooltip.compute(["selection", rowsField], (state) => {
    const place = doubted(state);
    return place && { pos: place.from, above: true, create };
  }),
  keymap.of([
    ...KEYS.map((number) => ({ key: `Alt-${number}`, run: (view: EditorView) => chooseNumber(view, number) })),
    { key: "Alt-Enter", run: markRight },
  ]),
];
