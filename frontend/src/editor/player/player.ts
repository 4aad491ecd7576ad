/** The audio. Its clock is the transcript's; the highlight, the waveform and the video follow it. */
import { effect, signal } from "@preact/signals";
import { api } from "../../api";
import { preference } from "../../preferences";

export const RATES = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2];
export const SKIP_S = 3;
const TICK_MS = 70; // shorter than a word; each tick costs a frame that a keystroke may have to wait for
const PREVIEW_S = 2.5;

export const rate = preference("rate", 1);

export class Player {
  readonly audio = new Audio();
  readonly time = signal(0);
  readonly isPlaying = signal(false);
  /** A byte for each 20 ms. */
  readonly peaks = signal<Uint8Array | null>(null);
  readonly fault = signal<Error | null>(null);
  private previewFrom: number | null = null;
  private timer = 0;
  private readonly stopFollowing: () => void;

  constructor(
    private readonly id: number,
    readonly duration: number,
  ) {
    this.audio.addEventListener("play", () => this.tick());
    this.audio.addEventListener("pause", () => this.tick());
    this.audio.addEventListener("error", () => this.audio.pause());
    this.stopFollowing = effect(() => {
      this.audio.playbackRate = this.audio.defaultPlaybackRate = rate.value;
    });
    this.load();
  }

  seek(seconds: number): void {
    this.previewFrom = null;
    this.time.value = this.audio.currentTime = Math.max(0, Math.min(seconds, this.duration));
  }

  play(): void {
    this.previewFrom = null;
    if (this.audio.error) this.load();
    this.audio.play().catch(() => this.audio.pause()); // cut short by a pause, or by a fault that `load` reports
  }

  toggle(): void {
    if (this.audio.paused || this.previewFrom !== null) this.play();
    else this.audio.pause();
    this.tick();
  }

  /** While playing, it goes on from there. Otherwise it plays a few words and comes back, so the text stays put. */
  hear(seconds: number): void {
    const goesOn = this.isPlaying.peek();
    this.seek(seconds);
    this.play();
    this.previewFrom = goesOn ? null : seconds;
  }

  skip(seconds: number): void {
    this.seek(this.time.peek() + seconds);
  }

  close(): void {
    this.stopFollowing();
    this.audio.pause();
    this.audio.removeAttribute("src");
    this.audio.load();
  }

  private load(): void {
    this.audio.src = `/api/recordings/${this.id}/audio`;
    this.audio.currentTime = this.time.peek();
    api.GET("/api/recordings/{id}/peaks", { params: { path: { id: this.id } }, parseAs: "arrayBuffer" }).then(
      ({ data }) => {
        [this.peaks.value, this.fault.value] = [new Uint8Array(data ?? new ArrayBuffer()), null];
      },
      (error) => {
        this.fault.value = error;
      },
    );
  }

  private tick(): void {
    const { audio, previewFrom } = this;
    clearTimeout(this.timer);
    if (previewFrom !== null && (audio.currentTime > previewFrom + PREVIEW_S || audio.ended)) {
      audio.pause();
      this.seek(previewFrom);
    }
    this.isPlaying.value = !audio.paused && this.previewFrom === null;
    if (audio.readyState) this.time.value = audio.currentTime;
    if (!audio.paused) this.timer = setTimeout(() => this.tick(), TICK_MS);
  }
}
