/** Names a speaker, and offers to remember the voice. */
import { useId } from "preact/hooks";
import { api } from "../../api";
import { useVoices } from "../../pages/voices/known";
import { nameOf } from "../../speakers";
import { texts } from "../../texts";
import { FormDialog } from "../../ui/forms";
import type { Desk } from "../desk";
import { changeRows } from "../text/commands";
import { rowsIn } from "../text/field";

const t = texts(
  {
    name: "Name",
    remember: "Remember this voice",
    why: "Other recordings with this voice get the name, or have it suggested.",
    same: "Or give all these turns to",
    remove: "No name",
    save: "Save",
  },
  {
    name: "Ім’я",
    remember: "Запам’ятати цей голос",
    why: "В інших записах із цим голосом ім’я з’явиться саме або як підказка.",
    same: "Або віддати всі ці репліки мовцеві",
    remove: "Без імені",
    save: "Зберегти",
  },
);

export async function nameSpeaker(desk: Desk, label: string, name: string | null, remember = true): Promise<void> {
  await desk.autosave.now(); // the server learns of a new speaker from its first turn
  await api.POST("/api/voices/name", { body: { who: `${desk.id}:${label}`, name, remember } });
  await desk.autosave.now();
}

export function NameDialog({ desk, label, onClose }: { desk: Desk; label: string; onClose: () => void }) {
  const speakers = desk.sync.speakers.value;
  const { view } = desk.written;
  const current = speakers.find((one) => one.label === label)?.name ?? "";
  const others = [...new Set(rowsIn(view.state).map((row) => row.speaker))].filter((one) => one !== label);
  const known = useVoices();
  const list = useId();

  function giveTo(speaker: string) {
    changeRows(view, (row) => (row.speaker === label ? { ...row, speaker } : row));
    onClose();
  }

  return (
    <FormDialog
      title={nameOf(label, speakers)}
      verb={t.save}
      onClose={onClose}
      send={(field) => nameSpeaker(desk, label, field("name").trim() || null, !!field("remember"))}
    >
      <label class="field">
        {t.name}
        <input
          name="name"
          list={list}
          defaultValue={current}
          required={!current}
          maxLength={200}
          autocomplete="off"
          placeholder={current && t.remove}
        />
      </label>
      <datalist id={list}>
        {known.data?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <label class="remember">
        <input type="checkbox" name="remember" defaultChecked />
        <span>
          {t.remember}
          <small class="muted">{t.why}</small>
        </span>
      </label>
      {others.length > 0 && (
        <details class="others">
          <summary>{t.same}…</summary>
          {others.map((other) => (
            <button key={other} type="button" onClick={() => giveTo(other)}>
              {nameOf(other, speakers)}
            </button>
          ))}
        </details>
      )}
    </FormDialog>
  );
}
