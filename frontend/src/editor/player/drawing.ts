/** Draws the waveform and the speakers' lanes. */

import { colourOf } from "../../speakers";
import { hasPlace, type Omission } from "../omissions";
import { endOf, type Row, startOf } from "../rows";

const PEAKS_A_SECOND = 50;
const BAR_PX = 3;
const MOST_LANES = 6;

export interface Scene {
  rows: readonly Row[];
  missed: Omission[];
  peaks: Uint8Array | null;
  /** The seconds at the canvas's edges. */
  from: number;
  to: number;
}

function prepared(canvas: HTMLCanvasElement, { missed, from, to }: Scene) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  const x = (seconds: number) => ((seconds - from) / (to - from)) * width;
  for (const { start, end } of missed.filter(hasPlace)) {
    for (const [fill, top] of [
      ["bad-tint", 0],
      ["bad", height - 2],
    ] as const) {
      pen.fillStyle = colour(fill);
      pen.fillRect(x(start), top, Math.max(2, x(end) - x(start)), height);
    }
  }
  return { pen, width, height, colour, x };
}

function turns({ rows, from, to }: Scene) {
  const spans = rows.map((row) => ({ speaker: row.speaker, start: startOf(row) ?? 0, end: endOf(row) ?? 0 }));
  return spans.filter(({ start, end }) => end >= from && start <= to);
}

/** Each bar has the colour of whoever is speaking. */
export function drawWave(canvas: HTMLCanvasElement, scene: Scene): void {
  const { pen, width, height, colour } = prepared(canvas, scene);
  const { peaks, from, to } = scene;
  const inView = turns(scene);
  const loudest = (start: number, end: number) =>
    peaks?.subarray(start * PEAKS_A_SECOND, end * PEAKS_A_SECOND + 1).reduce((most, peak) => Math.max(most, peak), 0) ??
    0;
  const full = Math.max(24, loudest(from, to));
  for (let left = 0, step = ((to - from) * BAR_PX) / width; left < width; left += BAR_PX) {
    const seconds = from + (left / BAR_PX) * step;
    const turn = inView.find(({ start, end }) => start <= seconds && seconds <= end);
    const tall = Math.max(1, (loudest(seconds, seconds + step) / full) ** 0.8 * (height - 4));
    pen.fillStyle = colour(turn ? `voice-${colourOf(turn.speaker)}` : "edge");
    pen.fillRect(left, (height - tall) / 2, BAR_PX - 1, tall);
  }
}

/** Speakers take lanes in the order in which they are first heard; many share them. */
export function drawLanes(canvas: HTMLCanvasElement, scene: Scene): void {
  const { pen, height, colour, x } = prepared(canvas, scene);
  const bySpeaker = [...Map.groupBy(turns(scene), (turn) => turn.speaker)];
  const lane = height / Math.max(1, Math.min(bySpeaker.length, MOST_LANES));
  for (const [place, [speaker, spans]] of bySpeaker.entries()) {
    pen.fillStyle = colour(`voice-${colourOf(speaker)}`);
    const top = (place % MOST_LANES) * lane + Math.max(0, lane - 8) / 2;
    for (const { start, end } of spans)
      pen.fillRect(x(start), top, Math.max(1, x(end) - x(start)), Math.min(lane, 8) - 1);
  }
}
