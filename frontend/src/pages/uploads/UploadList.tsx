/** How the uploads stand: in full on the archive's page, and in a word elsewhere. */
import { CircleAlert, LoaderCircle, RotateCw, X } from "lucide-preact";
import { texts } from "../../texts";
import { reasonOf } from "../../ui/reasons";
import { titleOf } from "../catalogue";
import { discard, isUnfinished, resend, type Upload, unfinished, uploads } from "./queue";
import { fileSize } from "./sizes";

const MOST_SHOWN = 100;
const ORDER: Upload["state"][] = ["sending", "failed", "known", "waiting", "added"];
const t = texts(
  {
    uploads: "Uploads",
    waiting: "Waiting",
    added: "Uploaded",
    known: "Already in the archive",
    cancel: "Cancel",
    cancelAll: "Cancel all",
    hide: "Dismiss",
    retry: "Try again",
    left: "Files left to upload",
    failed: "Failed uploads",
    summary: (sent: number, all: number) => `Uploaded ${sent} of ${all}`,
  },
  {
    uploads: "Завантаження",
    waiting: "Очікує",
    added: "Завантажено",
    known: "Уже є в архіві",
    cancel: "Скасувати",
    cancelAll: "Скасувати всі",
    hide: "Сховати",
    retry: "Повторити",
    left: "Лишилося завантажити",
    failed: "Не завантажено",
    summary: (sent: number, all: number) => `Завантажено ${sent} із ${all}`,
  },
);

export function UploadBadge() {
  const left = unfinished.value.length;
  const failed = uploads.value.filter(({ state }) => state === "failed").length;
  if (!left && !failed) return null;
  return (
    <a href="/" class={`upload-badge badge ${left ? "busy" : "bad"}`}>
      {left ? <LoaderCircle class="spinning" /> : <CircleAlert />}
      {left ? `${t.left}: ${left}` : `${t.failed}: ${failed}`}
    </a>
  );
}

export function UploadList() {
  const all = uploads.value;
  if (!all.length) return null;
  const isBusy = unfinished.value.length > 0;
  const shown = all.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)).slice(0, MOST_SHOWN);
  return (
    <section class="card upload-list" aria-label={t.uploads}>
      <div class="upload-head">
        <b role="status">{t.summary(all.filter((one) => one.recording).length, all.length)}</b>
        <button key={isBusy} type="button" class="quiet" onClick={() => discard(isBusy ? unfinished.value : all)}>
          {isBusy ? t.cancelAll : t.hide}
        </button>
      </div>
      <ul class="plain-list">
        {shown.map((one) => (
          <li key={one.id}>
            <span class="clipped">{one.file.name}</span>
            <span class="muted">{fileSize(one.file.size)}</span>
            <div class="upload-state">
              <Standing upload={one} />
            </div>
            <button
              type="button"
              class="icon"
              aria-label={`${isUnfinished(one) ? t.cancel : t.hide}: ${one.file.name}`}
              onClick={() => discard([one])}
            >
              <X />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Standing({ upload }: { upload: Upload }) {
  const { state, file, recording } = upload;
  if (state === "sending")
    return <progress class="gauge" aria-label={file.name} max={file.size || 1} value={upload.sentBytes.value} />;
  if (state === "failed") {
    return (
      <>
        <span class="failure" role="alert">
          {reasonOf(upload.fault)}
        </span>
        <button type="button" class="icon" aria-label={`${t.retry}: ${file.name}`} onClick={() => resend(upload)}>
          <RotateCw />
        </button>
      </>
    );
  }
  return (
    <>
      <span class={`badge ${{ waiting: "", added: "good", known: "warn" }[state]}`}>{t[state]}</span>
      {state === "known" && recording && (
        <a class="clipped" href={recording.duration === null ? undefined : `/recordings/${recording.id}`}>
          {titleOf(recording)}
        </a>
      )}
    </>
  );
}
