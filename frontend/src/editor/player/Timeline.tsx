/** The waveform around the playhead, over the lanes of the whole recording. */
import { type ReadonlySignal, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { clock, texts } from "../../texts";
import type { Desk } from "../desk";
import { drawLanes, drawWave } from "./drawing";
import { SKIP_S } from "./player";

const WINDOW_S = 40;
const PAGE_S = 30; // the waveform turns like a page, so that nothing is redrawn while the playhead moves
const t = texts({ position: "Position in the recording" }, { position: "Місце в записі" });

interface StripProps {
  desk: Desk;
  from: ReadonlySignal<number>;
  seconds: number;
  draw: typeof drawWave;
}

function Strip({ desk, from, seconds, draw }: StripProps) {
  const [canvas, head] = [useRef<HTMLCanvasElement>(null), useRef<HTMLDivElement>(null)];
  const look = useSignal({ width: 0 });
  useEffect(() => {
    const changed = () => {
      look.value = { width: canvas.current?.clientWidth ?? 0 };
    };
    const [size, theme] = [new ResizeObserver(changed), new MutationObserver(changed)];
    if (canvas.current) size.observe(canvas.current);
    theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    return () => [size, theme].map((observer) => observer.disconnect());
  }, []);
  useSignalEffect(() => {
    const span = { from: from.value, to: from.value + seconds };
    const scene = { ...span, rows: desk.sync.stored.value.rows, missed: desk.missed, peaks: desk.player.peaks.value };
    if (look.value.width && canvas.current) draw(canvas.current, scene);
  });
  useSignalEffect(() => {
    const left = Math.round(((desk.player.time.value - from.value) / seconds) * look.value.width);
    if (head.current) head.current.style.translate = `${left}px`;
  });

  function point(event: PointerEvent) {
    const isPress = event.type === "pointerdown";
    if (isPress ? event.button : !canvas.current?.hasPointerCapture(event.pointerId)) return;
    if (isPress && draw === drawLanes) canvas.current?.setPointerCapture(event.pointerId);
    desk.goTo(from.value + (event.offsetX / (event.target as Element).clientWidth) * seconds);
  }

  return (
    <div class="strip">
      <canvas ref={canvas} onPointerDown={point} onPointerMove={point} />
      <div ref={head} class="playhead" />
    </div>
  );
}

export function Timeline({ desk }: { desk: Desk }) {
  const { time, duration } = desk.player;
  const seconds = Math.max(1, Math.min(WINDOW_S, duration));
  const page = useComputed(() => {
    const start = Math.floor(time.value / PAGE_S) * PAGE_S - (WINDOW_S - PAGE_S) / 2;
    return Math.max(0, Math.min(start, duration - seconds));
  });
  const zero = useSignal(0);
  const now = useComputed(() => Math.floor(time.value));
  const spoken = useComputed(() => `${clock(now.value)} / ${clock(duration)}`);

  function move(event: KeyboardEvent) {
    const steps = { ArrowLeft: -SKIP_S, ArrowRight: SKIP_S, PageUp: -60, PageDown: 60, Home: -duration, End: duration };
    const step = steps[event.key as keyof typeof steps];
    if (event.key === " ") desk.player.toggle();
    else if (step) desk.goTo(time.value + step);
    else return;
    event.preventDefault();
  }

  return (
    <div
      class="timeline"
      role="slider"
      tabIndex={0}
      aria-label={t.position}
      aria-valuemin={0}
      aria-valuemax={Math.ceil(duration)}
      aria-valuenow={now}
      aria-valuetext={spoken}
      onKeyDown={move}
    >
      <Strip desk={desk} from={page} seconds={seconds} draw={drawWave} />
      <Strip desk={desk} from={zero} seconds={Math.max(1, duration)} draw={drawLanes} />
    </div>
  );
}
