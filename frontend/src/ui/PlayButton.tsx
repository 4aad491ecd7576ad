/** Plays a stretch of a recording in place. All such buttons share one player, so one sounds at a time. */
import { signal } from "@preact/signals";
import { LoaderCircle, Play, Square } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { texts } from "../texts";
import { toast } from "./toasts";

const t = texts(
  { failed: "This recording cannot be played. Its file may have been moved." },
  { failed: "Не вдалося відтворити запис. Можливо, його файл переміщено." },
);

interface Stretch {
  recording: number;
  start: number;
  end: number;
}

const audio = new Audio();
const current = signal<{ key: string; end: number } | null>(null);
const isWaiting = signal(false);

function stop(): void {
  audio.pause();
  current.value = null;
}

function play(key: string, { recording, start, end }: Stretch): void {
  const source = `/api/recordings/${recording}/audio`;
  if (!audio.src.endsWith(source) || audio.error) audio.src = source;
  audio.currentTime = Math.max(0, start);
  current.value = { key, end };
  isWaiting.value = true;
  audio.play().then(
    () => {
      isWaiting.value = false;
    },
    (error: DOMException) => {
      if (error.name === "AbortError") return; // another stretch was chosen meanwhile
      stop();
      toast({ text: t.failed, isFault: true });
    },
  );
}

audio.addEventListener("timeupdate", () => current.value && audio.currentTime >= current.value.end && stop());
audio.addEventListener("pause", () => audio.paused && stop());

export function PlayButton({ label, ...stretch }: Stretch & { label: string }) {
  const key = JSON.stringify(stretch);
  const isOn = current.value?.key === key;
  const isLoading = isOn && isWaiting.value;
  useEffect(
    () => () => {
      if (current.peek()?.key === key) stop();
    },
    [key],
  );
  return (
    <button
      type="button"
      class="icon play-button"
      aria-label={label}
      aria-pressed={isOn}
      aria-busy={isLoading}
      onClick={() => (isOn ? stop() : play(key, stretch))}
    >
      {isLoading ? <LoaderCircle class="spinning" /> : isOn ? <Square /> : <Play />}
    </button>
  );
}
