/** Keeps an editor's rows and the server's text in step. One exchange runs at a time; `autosave` says when. */
import { batch, signal } from "@preact/signals";
import type { Schemas } from "../api";
import type { Link } from "./link";
import { applied, merge, type Splice, splices } from "./merge";
import { emptyRow, type Row } from "./rows";
import { Stored } from "./stored";
import { type Flight, kept, type Resumed, type Unsent } from "./unsent";

const CONFLICT = 409;

export interface Sheet {
  rows(): readonly Row[];
  show(rows: readonly Row[], options?: { isUndoable: boolean }): void;
}

export interface Conflict {
  theirs: Row[];
  mine: Row[];
}

export const statusOf = (error: unknown) => (error as { status?: number }).status ?? 0;

/** Whether a request surely did nothing. A missing login only makes it wait. */
export const isRefusal = (error: unknown) => statusOf(error) >= 400 && statusOf(error) < 500 && statusOf(error) !== 401;

export class Sync {
  readonly stored;
  readonly speakers;
  readonly conflicts = signal<Conflict[]>([]);
  private flight: Flight | null;
  private readonly contested: Set<number>;

  constructor(
    private readonly link: Link,
    private readonly sheet: Sheet,
    start: { stored: Stored; speakers: Schemas["Speaker"][] } & Omit<Resumed, "rows">,
    private readonly newToken: () => string,
  ) {
    this.stored = signal(start.stored);
    this.speakers = signal(start.speakers);
    this.flight = start.flight;
    this.contested = start.contested;
  }

  /** What the server has not confirmed, if anything. It also brings `conflicts` up to date. */
  unsent(): Unsent | null {
    const { rows, version } = this.stored.peek();
    const sent = this.flight?.splices ?? [];
    const ahead = applied(rows, sent);
    const waiting = splices(ahead, this.sheet.rows()).map((one) => kept(ahead, one, this.isHeld(ahead, one)));
    const held = waiting.filter((one) => one.isHeld);
    if (held.length || this.conflicts.peek().length) {
      this.conflicts.value = held.map((one) => ({ theirs: ahead.slice(one.from, one.to), mine: one.rows }));
    }
    if (!held.length) this.contested.clear();
    if (!this.flight && !waiting.length) return null;
    return { version, token: this.flight?.token ?? null, sent: sent.map((one) => kept(rows, one)), waiting };
  }

  /** Saves what can be saved, and takes in what others have. `beforeSending` is when to record the `unsent`. */
  async exchange(beforeSending: () => void): Promise<void> {
    const stored = this.stored.peek();
    const ready = this.flight
      ? []
      : splices(stored.rows, this.sheet.rows()).filter((one) => !this.isHeld(stored.rows, one));
    if (ready.length) this.flight = { token: this.newToken(), splices: ready };
    if (this.flight) {
      const { token, splices: sent } = this.flight;
      beforeSending();
      try {
        const changes = await this.link.save({
          base: stored.version,
          edits: sent.map((one) => stored.edit(one)),
          token,
        });
        const expected = applied(stored.rows, sent);
        this.flight = null;
        return this.take(stored.after(changes, expected), changes.speakers, expected);
      } catch (error) {
        if (isRefusal(error)) this.flight = null;
        if (statusOf(error) !== CONFLICT) throw error;
      }
    }
    await this.pull(stored);
  }

  resolve({ mine, theirs }: Conflict, side: "mine" | "theirs"): void {
    if (side === "theirs") {
      const base = applied(this.stored.peek().rows, this.flight?.splices ?? []);
      const keys = new Set([...mine, ...theirs].map((row) => row.key));
      const isThis = (one: Splice) => [...base.slice(one.from, one.to), ...one.rows].some((row) => keys.has(row.key));
      this.show(
        applied(
          base,
          splices(base, this.sheet.rows()).filter((one) => !isThis(one)),
        ),
        true,
      );
    }
    for (const row of [...mine, ...theirs]) this.contested.delete(row.key);
  }

  private async pull(stored: Stored): Promise<void> {
    const changes = await this.link.changes(stored.version).catch((error) => {
      if (statusOf(error) !== CONFLICT) throw error;
    });
    const isIdle =
      changes?.version.revision === stored.version.revision && changes.version.transcript === stored.version.transcript;
    const next = changes && (isIdle ? stored : stored.after(changes));
    // Merging two speakers is not a revision, and shows only in a label's having gone.
    const labels = new Set(changes?.speakers.map((speaker) => speaker.label));
    if (changes && next?.rows.every((row) => labels.has(row.speaker)))
      return this.take(next, changes.speakers, stored.rows);
    const draft = await this.link.draft();
    this.take(new Stored().after(draft, stored.rows), draft.speakers, stored.rows);
  }

  private take(next: Stored, speakers: Schemas["Speaker"][], base: readonly Row[]): void {
    const { rows, contested } = merge(base, this.sheet.rows(), next.rows);
    for (const key of contested) this.contested.add(key);
    batch(() => {
      this.stored.value = next;
      if (JSON.stringify(speakers) !== JSON.stringify(this.speakers.peek())) this.speakers.value = speakers;
      this.show(rows, false);
    });
  }

  private show(rows: Row[], isUndoable: boolean): void {
    this.sheet.show(rows.length ? rows : [emptyRow()], { isUndoable });
  }

  private isHeld(base: readonly Row[], { from, to, rows }: Splice): boolean {
    return [...base.slice(from, to), ...rows].some((row) => this.contested.has(row.key));
  }
}
