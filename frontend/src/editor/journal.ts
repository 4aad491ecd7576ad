/** Keeps unsent edits in this browser. Local storage is written at once, so a tab may close at any moment. */
import { session } from "../api";
import type { Unsent } from "./unsent";

interface Entry {
  user: string;
  content: string;
  unsent: Unsent;
}

const prefix = (recording: number) => `efir.unsent.${recording}.`;
const user = () => (session.peek()?.login ? (session.peek()?.name ?? "") : "");

/** `randomUUID` is missing from pages that come over plain HTTP. */
export const uniqueText = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function entries(recording: number): [string, Entry][] {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(prefix(recording)));
  const found = names.map((name): [string, Entry] => [name, JSON.parse(localStorage.getItem(name) ?? "{}")]);
  return found.filter(([, entry]) => entry.user === user());
}

export function hasUnsent(recording: number): boolean {
  return entries(recording).length > 0;
}

/** One open editor's entry. It holds a lock, so that another tab can tell whether it is still open. */
export class Journal {
  private readonly user = user();
  private readonly closed = Promise.withResolvers<void>();

  private constructor(
    private readonly name: string,
    private readonly content: string,
    /** What an editor that is gone left here. */
    readonly left: Unsent | null,
    /** Others have left some too. */
    readonly hasMore: boolean,
  ) {
    navigator.locks?.request(name, () => this.closed.promise);
  }

  /** `content` tells this recording from one with the same id in another archive. */
  static async open(recording: number, content: string, takesOver: boolean): Promise<Journal> {
    const open = ((await navigator.locks?.query())?.held ?? []).map((lock) => lock.name);
    const [first, second] = entries(recording).filter(
      ([name, one]) => takesOver && one.content === content && !open.includes(name),
    );
    return new Journal(first?.[0] ?? prefix(recording) + uniqueText(), content, first?.[1].unsent ?? null, !!second);
  }

  /** False if the storage is full. */
  write(unsent: Unsent | null): boolean {
    try {
      if (unsent) localStorage.setItem(this.name, JSON.stringify({ user: this.user, content: this.content, unsent }));
      else localStorage.removeItem(this.name);
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    this.closed.resolve();
  }
}
