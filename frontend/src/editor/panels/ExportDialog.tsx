/** Chooses a format and its options, and shows what to check in the file. */
import { useSignal } from "@preact/signals";
import { Download, TriangleAlert } from "lucide-preact";
import { answer, api } from "../../api";
import { texts } from "../../texts";
import { Dialog } from "../../ui/Dialog";
import { useSubmission } from "../../ui/forms";
import { useLoaded } from "../../ui/loading";
import { Fault } from "../../ui/Page";
import { reasonOf } from "../../ui/reasons";
import type { Desk } from "../desk";
import { choices, chosenFormat, download, type Format, GROUPS, type Option, optionsOf } from "../exporting";
import "./ExportDialog.css";

const t = texts(
  {
    export: "Export",
    download: "Download",
    preparing: "Preparing…",
    cancel: "Cancel",
    done: "Done",
    check: "Downloaded, with things to check",
    noOptions: "This format has no options.",
    own: "The recording’s own",
    documents: "Documents",
    subtitles: "Subtitles",
    research: "Data and research",
    profile: "Limits",
    speaker_names: "Speakers’ names",
    timecodes: "Timecodes",
    frame_rate: "Frame rate",
    start_timecode: "Start timecode",
    pageAudio: "Include the audio (21 MB an hour)",
    kaldiAudio: "Include the audio (115 MB an hour), to train on another computer",
  },
  {
    export: "Експорт",
    download: "Завантажити",
    preparing: "Готуємо…",
    cancel: "Скасувати",
    done: "Готово",
    check: "Завантажено; є що перевірити",
    noOptions: "Цей формат не має налаштувань.",
    own: "Як у записі",
    documents: "Документи",
    subtitles: "Субтитри",
    research: "Дані й дослідження",
    profile: "Обмеження",
    speaker_names: "Імена мовців",
    timecodes: "Таймкоди",
    frame_rate: "Частота кадрів",
    start_timecode: "Початковий таймкод",
    pageAudio: "Додати звук (21 МБ на годину)",
    kaldiAudio: "Додати звук (115 МБ на годину), щоб навчати на іншому комп’ютері",
  },
);
const purposes = texts<Record<Format, string>>(
  {
    docx: "Word document",
    txt: "Plain text",
    html: "Page with audio",
    csv: "Table of turns",
    srt: "For most players",
    vtt: "For the web",
    ttml: "For streaming",
    stl: "For broadcast",
    json: "All data",
    textgrid: "For Praat",
    kaldi: "Training data",
    ctm: "Word times",
    stm: "Reference text",
    rttm: "Who speaks when",
  },
  {
    docx: "Документ Word",
    txt: "Простий текст",
    html: "Сторінка зі звуком",
    csv: "Таблиця реплік",
    srt: "Для плеєрів",
    vtt: "Для вебу",
    ttml: "Для стримінгу",
    stl: "Для ефіру",
    json: "Усі дані",
    textgrid: "Для Praat",
    kaldi: "Дані для навчання",
    ctm: "Час слів",
    stm: "Еталонний текст",
    rttm: "Хто коли говорить",
  },
);
const profileNames = texts<Record<string, string>>(
  { default: "Standard, 42 a line", broadcast: "Broadcast, 37 a line" },
  { default: "Звичайні, 42 в рядку", broadcast: "Ефірні, 37 у рядку" },
);
const SPELLINGS: Partial<Record<Format, string>> = { textgrid: "TextGrid", kaldi: "Kaldi", stl: "EBU STL" };
const FRAME_RATES = ["23.976", "24", "25", "29.97", "30", "50", "59.94"];

export function ExportButton({ desk }: { desk: Desk }) {
  const isOpen = useSignal(false);
  return (
    <>
      <button type="button" class="primary" onClick={() => (isOpen.value = true)}>
        <Download />
        {t.export}
      </button>
      {isOpen.value && <ExportDialog desk={desk} onClose={() => (isOpen.value = false)} />}
    </>
  );
}

function ExportDialog({ desk, onClose }: { desk: Desk; onClose: () => void }) {
  const notes = useSignal<string[]>([]);
  const { submit, fault, isBusy } = useSubmission(async () => {
    notes.value = await download(desk, chosenFormat.value);
    if (!notes.value.length) onClose();
  });
  if (notes.value.length) return <Notes notes={notes.value} onClose={onClose} />;
  const options = optionsOf(chosenFormat.value);
  return (
    <Dialog title={t.export} onClose={onClose}>
      <form class="export" onSubmit={submit}>
        {Object.entries(GROUPS).map(([group, formats]) => (
          <fieldset key={group} class="formats">
            <legend>{t[group as keyof typeof GROUPS]}</legend>
            {formats.map((format) => (
              <FormatCard key={format} format={format} />
            ))}
          </fieldset>
        ))}
        <div class="options">
          {options.map((option) => (
            <OptionField key={option} option={option} />
          ))}
          {!options.length && <span class="muted">{t.noOptions}</span>}
        </div>
        <Fault error={fault} />
        <div class="actions">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="submit" class="primary" aria-busy={isBusy}>
            {isBusy ? t.preparing : t.download}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function Notes({ notes, onClose }: { notes: string[]; onClose: () => void }) {
  return (
    <Dialog title={t.check} onClose={onClose}>
      <form class="export" onSubmit={(event) => [event.preventDefault(), onClose()]}>
        <div class="notes">
          <TriangleAlert />
          <div>
            {notes.map((note) => (
              <p key={note}>{reasonOf(note).replaceAll(/ as (?=\S+ \(\d+\))/g, " → ")}</p>
            ))}
          </div>
        </div>
        <div class="actions">
          <button type="submit" class="primary">
            {t.done}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function FormatCard({ format }: { format: Format }) {
  const isChosen = format === chosenFormat.value;
  return (
    <label>
      <input
        type="radio"
        name="format"
        value={format}
        checked={isChosen}
        autofocus={isChosen}
        onChange={() => (chosenFormat.value = format)}
      />
      <strong>{SPELLINGS[format] ?? format.toUpperCase()}</strong>
      <small>{purposes[format]}</small>
    </label>
  );
}

function choose(option: Option, value: string | boolean): void {
  choices.value = { ...choices.value, [option]: value };
}

function OptionField({ option }: { option: Option }) {
  const value = choices.value[option];
  if (typeof value === "boolean") {
    return (
      <label class="switch">
        <input type="checkbox" checked={value} onChange={(event) => choose(option, event.currentTarget.checked)} />
        {t[option]}
      </label>
    );
  }
  const bound = { value, onInput: (event: Event) => choose(option, (event.target as HTMLInputElement).value) };
  if (option === "start_timecode") {
    return (
      <label class="field">
        {t[option]}
        <input {...bound} placeholder="10:00:00:00" maxLength={12} autocomplete="off" />
      </label>
    );
  }
  return (
    <label class="field">
      {t[option]}
      <select {...bound}>{option === "profile" ? <Profiles chosen={value} /> : <FrameRates />}</select>
    </label>
  );
}

function Profiles({ chosen }: { chosen: string }) {
  const status = useLoaded((signal) => answer(api.GET("/api/status", { signal })), null);
  return (status.data?.profiles ?? [chosen]).map((name) => (
    <option key={name} value={name} selected={name === chosen}>
      {profileNames[name] ?? name}
    </option>
  ));
}

function FrameRates() {
  return ["", ...FRAME_RATES].map((rate) => (
    <option key={rate} value={rate}>
      {rate || t.own}
    </option>
  ));
}
