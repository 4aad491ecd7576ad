/** CodeMirror's find and replace, in our words. */
import { search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { texts } from "../../texts";

const phrases = texts(
  {
    Find: "Find",
    Replace: "Replace with",
    next: "Next",
    previous: "Previous",
    "match case": "Match case",
    "by word": "Whole words",
    replace: "Replace",
    "replace all": "Replace all",
    close: "Close",
    "current match": "Current match",
    "on line": "in turn",
    "replaced $ matches": "Replaced: $",
    "replaced match on line $": "Replaced in turn $",
  },
  {
    Find: "Знайти",
    Replace: "Замінити на",
    next: "Далі",
    previous: "Назад",
    "match case": "З регістром",
    "by word": "Цілі слова",
    replace: "Замінити",
    "replace all": "Замінити всі",
    close: "Закрити",
    "current match": "Поточний збіг",
    "on line": "у репліці",
    "replaced $ matches": "Замінено: $",
    "replaced match on line $": "Замінено в репліці $",
  },
);

export const findingPhrases = () => EditorState.phrases.of({ ...phrases });

export const finding = [
  search({ top: true, literal: true, scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: "center" }) }),
  keymap.of(searchKeymap.filter(({ key }) => ["Mod-f", "F3", "Mod-g", "Escape"].includes(key ?? ""))),
];
