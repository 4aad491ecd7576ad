/** Fetches a recording's text, and lays over it what a closed tab left unsent. */
import { may, type Schemas } from "../api";
import { Journal } from "./journal";
import type { Link } from "./link";
import { Stored } from "./stored";
import { isRefusal } from "./sync";
import { plainText, type Resumed, resumed } from "./unsent";

export interface Opened extends Resumed {
  draft: Schemas["Draft"];
  stored: Stored;
  journal: Journal;
  /** Unsent text that fits nowhere, because the archive has been restored or replaced. */
  stranded: { text: string; journal: Journal } | null;
}

export async function opened(id: number, link: Link): Promise<Opened> {
  const draft = await link.draft();
  const journal = await Journal.open(id, draft.content, may("editor"));
  const { left } = journal;
  const fresh = () => {
    const stored = new Stored().after(draft);
    return { draft, journal, stored, rows: stored.rows, flight: null, contested: new Set<number>(), stranded: null };
  };
  if (!left) return fresh();
  const earlier = await link.draft(left.version).catch((error) => {
    if (isRefusal(error)) return null;
    journal.close();
    throw error;
  });
  const stored = earlier && new Stored().after(earlier);
  const found = stored && resumed(stored.rows, left);
  if (found) return { ...found, draft, journal, stored, stranded: null };
  return {
    ...fresh(),
    journal: await Journal.open(id, draft.content, false),
    stranded: { text: plainText(left), journal },
  };
}
