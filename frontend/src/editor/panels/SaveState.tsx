import { CircleAlert, CloudCheck, CloudOff, Eye, RefreshCw } from "lucide-preact";
import { may } from "../../api";
import { texts } from "../../texts";
import type { Autosave } from "../autosave";

const t = texts(
  {
    saved: "Saved",
    saving: "Saving…",
    offline: "No connection: edits are kept in this browser",
    unkept: "No connection: do not close this tab",
    refused: "Not saved",
    conflict: "Choose a version",
    viewing: "View only",
  },
  {
    saved: "Збережено",
    saving: "Зберігаємо…",
    offline: "Немає зв’язку: правки лишаються в браузері",
    unkept: "Немає зв’язку: не закривайте вкладку",
    refused: "Не збережено",
    conflict: "Виберіть варіант",
    viewing: "Лише перегляд",
  },
);
const LOOKS = {
  saved: [CloudCheck, "good"],
  saving: [RefreshCw, ""],
  offline: [CloudOff, "warn"],
  unkept: [CloudOff, "bad"],
  refused: [CircleAlert, "bad"],
  conflict: [CircleAlert, "bad"],
  viewing: [Eye, ""],
} as const;

export function SaveState({ autosave }: { autosave: Autosave }) {
  const { state, isKept, fault } = autosave;
  const isViewing = !may("editor") && state.value === "saved";
  const shown = isViewing ? "viewing" : state.value === "offline" && !isKept.value ? "unkept" : state.value;
  const [Icon, tone] = LOOKS[shown];
  const text = shown === "refused" ? `${t.refused}: ${fault.value?.message}` : t[shown];
  // Only trouble is read out; every save would drown the typing.
  return (
    <span class={`save-state badge ${tone}`} data-state={shown} title={fault.value?.message}>
      <Icon />
      <span role={tone === "warn" || tone === "bad" ? "alert" : undefined}>{text}</span>
    </span>
  );
}
