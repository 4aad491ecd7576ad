/** Opens a recording, and waits for one that is still being transcribed. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { answer, api, type Schemas } from "../api";
import { texts } from "../texts";
import { reasonOf } from "../ui/reasons";
import { Desk } from "./desk";
import { isRefusal } from "./sync";
import { Workspace } from "./Workspace";

const POLL_MS = 2000;
const t = texts(
  {
    opening: "Opening…",
    waiting: "This recording is still being transcribed. It will open by itself.",
    again: "Try again",
    back: "To the archive",
  },
  {
    opening: "Відкриваємо…",
    waiting: "Цей запис ще розшифровується. Він відкриється сам.",
    again: "Спробувати ще",
    back: "До архіву",
  },
);

export function EditorPage({ id }: { id: number }) {
  const open = useSignal<{ desk: Desk; recording: Schemas["Recording"] } | null>(null);
  const notice = useSignal<"opening" | "waiting" | Error>("opening");
  const attempt = useSignal(0);

  useLayoutEffect(() => {
    let isWanted = true;
    async function load() {
      const recording = await answer(api.GET("/api/recordings/{id}", { params: { path: { id } } }));
      if (!isWanted) return;
      document.title = `${recording.title ?? recording.name} · Efir`;
      if (recording.duration !== null) {
        const desk = await Desk.open(id);
        if (isWanted) open.value = { desk, recording };
        else desk.close();
      } else if (recording.state === "failed") {
        throw new Error(recording.error ?? "");
      } else {
        notice.value = "waiting";
        setTimeout(() => attempt.value++, POLL_MS);
      }
    }
    load().catch((error) => {
      notice.value = error;
      if (!isRefusal(error)) setTimeout(() => attempt.value++, POLL_MS);
    });
    return () => {
      isWanted = false;
      open.peek()?.desk.close();
      open.value = null;
    };
  }, [attempt.value]);

  // Several tabs may have left unsent edits; they are taken up one after another.
  useSignalEffect(() => {
    const desk = open.value?.desk;
    if (desk?.start.journal.hasMore && desk.autosave.state.value === "saved") attempt.value = attempt.peek() + 1;
  });

  if (open.value) return <Workspace key={attempt.value} {...open.value} />;
  return (
    <div class="unopened" role="status">
      <p>{notice.value instanceof Error ? reasonOf(notice.value) : t[notice.value]}</p>
      {notice.value instanceof Error && (
        <button type="button" onClick={() => attempt.value++}>
          {t.again}
        </button>
      )}
      {notice.value !== "opening" && <a href="/">{t.back}</a>}
    </div>
  );
}
