/** Changes to a voice throughout the archive. */
import { api } from "../../api";
import { texts } from "../../texts";
import { FormDialog } from "../../ui/forms";

export const verbs = texts(
  { rename: "Rename", merge: "Merge", forget: "Forget" },
  { rename: "Перейменувати", merge: "Об’єднати", forget: "Забути" },
);
const t = texts(
  {
    rename: "Rename this voice",
    name: "Name",
    renaming: "The name changes in every recording.",
    merge: "Merge two voices",
    into: "The same person as",
    merging: (name: string) => `Every recording of “${name}” gets the name that you choose. This cannot be undone.`,
    forget: "Forget this voice?",
    forgetting: (name: string) =>
      `The name “${name}” and its voiceprints will be erased from every recording. The words stay. This cannot be undone.`,
  },
  {
    rename: "Перейменувати голос",
    name: "Ім’я",
    renaming: "Ім’я зміниться в усіх записах.",
    merge: "Об’єднати два голоси",
    into: "Це та сама людина, що й",
    merging: (name: string) => `Усі записи голосу «${name}» отримають вибране ім’я. Скасувати це неможливо.`,
    forget: "Забути цей голос?",
    forgetting: (name: string) =>
      `Ім’я «${name}» і відбитки голосу буде стерто з усіх записів. Текст залишиться. Скасувати це неможливо.`,
  },
);

interface Props {
  name: string;
  others: string[];
  /** Is given the name that the voice now has. */
  onDone: (name?: string) => void;
  onClose: () => void;
}

export function RenameDialog({ name: who, onDone, onClose }: Props) {
  async function rename(field: (name: string) => string) {
    const name = field("name").normalize().trim().replace(/\s+/g, " "); // as the server will keep it
    await api.POST("/api/voices/name", { body: { who, name } });
    onDone(name);
  }
  return (
    <FormDialog title={t.rename} verb={verbs.rename} send={rename} onClose={onClose}>
      <label class="field">
        {t.name}
        <input name="name" defaultValue={who} maxLength={200} autocomplete="off" required />
      </label>
      <p class="muted">{t.renaming}</p>
    </FormDialog>
  );
}

export function MergeDialog({ name: who, others, onDone, onClose }: Props) {
  async function merge(field: (name: string) => string) {
    await api.POST("/api/voices/merge", { body: { who, into: field("into") } });
    onDone(field("into"));
  }
  return (
    <FormDialog title={t.merge} verb={verbs.merge} send={merge} onClose={onClose}>
      <label class="field">
        {t.into}
        <select name="into" required>
          {["", ...others].map((other) => (
            <option key={other} value={other}>
              {other}
            </option>
          ))}
        </select>
      </label>
      <p class="muted">{t.merging(who)}</p>
    </FormDialog>
  );
}

export function ForgetDialog({ name: who, onDone, onClose }: Props) {
  const forget = () => api.DELETE("/api/voices", { params: { query: { who } } }).then(() => onDone());
  return (
    <FormDialog title={t.forget} verb={verbs.forget} isDestructive send={forget} onClose={onClose}>
      <p>{t.forgetting(who)}</p>
    </FormDialog>
  );
}
