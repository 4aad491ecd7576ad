/** Describing a recording, and removing it. */
import { api, type Schemas } from "../../api";
import { hasUnsent } from "../../editor/journal";
import { texts } from "../../texts";
import { Suggestions } from "../../ui/fields";
import { FormDialog } from "../../ui/forms";
import { Fault } from "../../ui/Page";
import { factNames, titleOf } from "../catalogue";

const FACTS = ["title", "channel", "programme", "air_time"] as const;
const t = texts(
  {
    details: "Recording details",
    save: "Save",
    question: "Remove this recording?",
    remove: "Remove",
    transcript: "The transcript will be deleted. This cannot be undone.",
    edits: "People have edited this transcript. Their edits and the history will be deleted too.",
    upload: "The uploaded file will be deleted from the server.",
    original: "The original file stays where it is.",
  },
  {
    details: "Опис запису",
    save: "Зберегти",
    question: "Видалити цей запис?",
    remove: "Видалити",
    transcript: "Розшифровку буде видалено. Скасувати це неможливо.",
    edits: "Цю розшифровку редагували. Правки та їхню історію теж буде видалено.",
    upload: "Завантажений файл буде видалено із сервера.",
    original: "Оригінальний файл залишиться на місці.",
  },
);

interface Props {
  recording: Schemas["Recording"];
  onClose: () => void;
}

export function DetailsDialog({ recording, facets, onClose }: Props & { facets?: Schemas["Facets"] }) {
  const before = { ...recording, air_time: recording.air_time?.replace("T", " ") };
  const examples: Record<string, string> = { title: recording.name, air_time: "2022-02-24 05:30" };
  function save(field: (name: string) => string) {
    // Only what was changed, so that a colleague's change to another field stands.
    const changed = FACTS.filter((fact) => field(fact) !== (before[fact] ?? ""));
    const body = Object.fromEntries(changed.map((fact) => [fact, field(fact)]));
    return api.PATCH("/api/recordings/{id}", { params: { path: { id: recording.id } }, body });
  }
  return (
    <FormDialog title={t.details} verb={t.save} send={save} onClose={onClose}>
      {FACTS.map((fact) => (
        <label key={fact} class="field">
          {factNames[fact]}
          <input
            name={fact}
            defaultValue={before[fact] ?? ""}
            placeholder={examples[fact]}
            list={fact in examples ? undefined : `known-${fact}`}
            maxLength={1000}
            autocomplete="off"
          />
        </label>
      ))}
      <Suggestions id="known-channel" values={facets?.channel} />
      <Suggestions id="known-programme" values={facets?.programme} />
    </FormDialog>
  );
}

export function RemovalDialog({ recording, onClose }: Props) {
  const { id, edited, uploaded } = recording;
  // Forced only if the user was warned, so the server refuses if someone has edited it since.
  const remove = () => api.DELETE("/api/recordings/{id}", { params: { path: { id }, query: { force: edited } } });
  return (
    <FormDialog title={t.question} verb={t.remove} isDestructive send={remove} onClose={onClose}>
      <p>
        <b>{titleOf(recording)}</b>
      </p>
      <p>
        {uploaded ? t.upload : t.original} {recording.duration !== null && t.transcript}
      </p>
      <Fault error={(edited || hasUnsent(id)) && t.edits} />
    </FormDialog>
  );
}
