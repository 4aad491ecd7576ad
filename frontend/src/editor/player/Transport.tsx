import { useComputed } from "@preact/signals";
import { Pause, Play, RotateCcw, RotateCw } from "lucide-preact";
import { clock, texts } from "../../texts";
import { reasonOf } from "../../ui/reasons";
import type { Desk } from "../desk";
import { labelled } from "../shortcuts";
import { RATES, rate, SKIP_S } from "./player";
import { Timeline } from "./Timeline";
import "./player.css";

const t = texts(
  { player: "Player", speed: "Speed", preparing: "Preparing the audio…", missing: "The audio cannot be played." },
  { player: "Програвач", speed: "Швидкість", preparing: "Готуємо звук…", missing: "Не вдається відтворити звук." },
);

export function Transport({ desk }: { desk: Desk }) {
  const { player } = desk;
  const now = useComputed(() => clock(player.time.value));
  const fault = player.fault.value;
  return (
    <section class="transport" aria-label={t.player}>
      <div class="buttons">
        <button type="button" class="icon" {...labelled("rewind")} onClick={() => player.skip(-SKIP_S)}>
          <RotateCcw />
        </button>
        <button type="button" class="icon primary play" {...labelled("play")} onClick={() => player.toggle()}>
          {player.isPlaying.value ? <Pause /> : <Play />}
        </button>
        <button type="button" class="icon" {...labelled("forward")} onClick={() => player.skip(SKIP_S)}>
          <RotateCw />
        </button>
      </div>
      <div class="clock">
        <strong>{now}</strong>
        <span class="muted">{clock(player.duration)}</span>
      </div>
      <div class="track">
        <Timeline desk={desk} />
        {(fault || !player.peaks.value) && (
          <p role="status">{fault ? `${t.missing} ${reasonOf(fault)}` : t.preparing}</p>
        )}
      </div>
      <select
        aria-label={t.speed}
        value={rate.value}
        onChange={(event) => (rate.value = Number(event.currentTarget.value))}
      >
        {RATES.map((one) => (
          <option key={one} value={one}>
            {one}×
          </option>
        ))}
      </select>
    </section>
  );
}
