/** When to record and to send, and the state that the user sees. */
import { signal } from "@preact/signals";
import type { Journal } from "./journal";
import { isRefusal, type Sync } from "./sync";

const PAUSE_MS = 700; // in typing, after which a save starts
const LONGEST_MS = 4000; // and if there is no pause
const POLL_MS = 2500;

export type SaveState = "saved" | "saving" | "offline" | "refused" | "conflict";

export class Autosave {
  readonly state = signal<SaveState>("saved");
  /** Why the server refuses, or cannot be reached. */
  readonly fault = signal<Error | null>(null);
  /** False while the browser's storage is too full to hold the unsent edits. */
  readonly isKept = signal(true);
  private running: Promise<void> | null = null;
  private timer = 0;
  private dueAt = Infinity;
  private readonly ended = new AbortController();

  constructor(
    private readonly sync: Sync,
    private readonly journal: Journal,
  ) {
    const options = { signal: this.ended.signal };
    addEventListener("online", () => this.now(), options);
    addEventListener("pagehide", () => this.now(), options);
    document.addEventListener("visibilitychange", () => this.now(), options);
    addEventListener("beforeunload", (event) => this.warn(event), options);
    this.record();
    this.schedule(this.state.peek() === "saved" ? POLL_MS : 0);
  }

  /** After each edit. The record waits until the keystroke is on the screen. */
  touched(): void {
    requestAnimationFrame(() => setTimeout(() => this.record()));
    this.dueAt = Math.min(this.dueAt, performance.now() + LONGEST_MS);
    this.schedule(Math.min(PAUSE_MS, this.dueAt - performance.now()));
  }

  /** Resolves when all that was typed before the call has been tried. */
  async now(): Promise<void> {
    this.record();
    while (this.running) await this.running;
    if (this.ended.signal.aborted) return;
    this.running = this.exchange();
    await this.running;
  }

  async close(): Promise<void> {
    if (this.record()) await this.now();
    this.ended.abort();
    clearTimeout(this.timer);
    this.journal.close();
  }

  private async exchange(): Promise<void> {
    this.dueAt = Infinity;
    try {
      await this.sync.exchange(() => this.record());
      this.fault.value = null;
    } catch (error) {
      if ((error as Error).message !== this.fault.peek()?.message) this.fault.value = error as Error;
    }
    this.running = null;
    this.record();
    if (this.dueAt === Infinity) this.schedule(this.state.peek() === "saving" ? PAUSE_MS : POLL_MS);
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.ended.signal.aborted) return;
    this.timer = setTimeout(() => (document.hidden && this.state.peek() === "saved") || this.now(), delayMs);
  }

  /** Returns whether anything is unsent. */
  private record(): boolean {
    if (this.ended.signal.aborted) return false;
    const unsent = this.sync.unsent();
    const fault = this.fault.peek();
    this.isKept.value = this.journal.write(unsent);
    if (fault) this.state.value = isRefusal(fault) ? "refused" : "offline";
    else if (unsent?.token || unsent?.waiting.some((one) => !one.isHeld)) this.state.value = "saving";
    else this.state.value = unsent ? "conflict" : "saved";
    return unsent !== null;
  }

  /** A save that is merely due goes out as the page closes. */
  private warn(event: BeforeUnloadEvent): void {
    if (this.record() && (this.state.peek() !== "saving" || !this.isKept.peek())) event.preventDefault();
  }
}
