/** The page's keys. They go by the key's place, so they are the same in every layout. */
import { texts } from "../texts";

export const KEYS = {
  play: ["Alt+K", "Ctrl+Space"],
  rewind: ["Alt+J"],
  forward: ["Alt+L"],
  playHere: ["Alt+P"],
  slower: ["Alt+Comma"],
  faster: ["Alt+Period"],
  nextUnsure: ["Alt+N"],
  previousUnsure: ["Alt+Shift+N"],
  turnMenu: ["Alt+S"],
  find: ["Ctrl+F"],
  save: ["Ctrl+S"],
  undo: ["Ctrl+Z"],
  redo: ["Ctrl+Shift+Z"],
};
export type Action = keyof typeof KEYS;

/** Those that the text itself handles. */
export const TEXT_KEYS = {
  choose: ["Alt+1…4"],
  markRight: ["Alt+Enter"],
  split: ["Enter"],
  join: ["Backspace"],
};

export const actionNames = texts(
  {
    play: "Play or pause",
    rewind: "Back 3 seconds",
    forward: "Forward 3 seconds",
    playHere: "Play from the cursor",
    slower: "Slower",
    faster: "Faster",
    nextUnsure: "Next unsure word",
    previousUnsure: "Previous unsure word",
    turnMenu: "Speaker and language of the turn",
    find: "Find and replace",
    save: "Save now",
    choose: "Take an alternative",
    markRight: "Mark the word as right",
    split: "Split the turn",
    join: "At a turn’s start: join it to the one before",
    undo: "Undo",
    redo: "Redo",
  },
  {
    play: "Відтворити або зупинити",
    rewind: "Назад на 3 секунди",
    forward: "Уперед на 3 секунди",
    playHere: "Відтворити від курсора",
    slower: "Повільніше",
    faster: "Швидше",
    nextUnsure: "Наступне непевне слово",
    previousUnsure: "Попереднє непевне слово",
    turnMenu: "Мовець і мова репліки",
    find: "Знайти й замінити",
    save: "Зберегти зараз",
    choose: "Вибрати варіант",
    markRight: "Позначити слово як правильне",
    split: "Розділити репліку",
    join: "На початку репліки: об’єднати з попередньою",
    undo: "Скасувати",
    redo: "Повторити",
  },
);

export function shownKeys(action: keyof typeof actionNames): string[] {
  return { ...KEYS, ...TEXT_KEYS }[action].map((keys) => keys.replace("Comma", ",").replace("Period", "."));
}

/** The attributes of a button that shows only an icon. */
export function labelled(action: keyof typeof actionNames) {
  return { "aria-label": actionNames[action], title: `${actionNames[action]} (${shownKeys(action)[0]})` };
}

export function actionOf({ ctrlKey, metaKey, altKey, shiftKey, code }: KeyboardEvent): Action | undefined {
  const pressed = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", code.replace("Key", "")];
  return (Object.keys(KEYS) as Action[]).find((action) => KEYS[action].includes(pressed.filter(Boolean).join("+")));
}
