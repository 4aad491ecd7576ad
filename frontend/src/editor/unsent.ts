/** Edits that the server has not confirmed, in a form that outlives the page. */
import type { Schemas } from "../api";
import { applied, type Splice } from "./merge";
import { newKey, type Row, wording } from "./rows";

/** A save that is on its way. It is repeated as it is until the server answers. */
export interface Flight {
  token: string;
  splices: Splice[];
}

interface Kept extends Splice {
  /** What it replaces, to tell if the archive has been swapped for another. */
  was: string;
  isHeld: boolean;
}

export interface Unsent {
  version: Schemas["Version"];
  token: string | null;
  sent: Kept[];
  /** Made after the `sent` ones, and laid over those. */
  waiting: Kept[];
}

export interface Resumed {
  rows: Row[];
  flight: Flight | null;
  contested: Set<number>;
}

export function kept(base: readonly Row[], splice: Splice, isHeld = false): Kept {
  return { ...splice, was: replaced(base, splice), isHeld };
}

/** Null if `base` is not the text that the edits were made to. */
export function resumed(base: readonly Row[], unsent: Unsent): Resumed | null {
  const contested = new Set<number>();
  function revived(rows: readonly Row[], splices: Kept[]): Splice[] | null {
    if (splices.some((one) => one.to > rows.length || replaced(rows, one) !== one.was)) return null;
    return splices.map(({ from, to, rows: typed, isHeld }) => {
      const old = rows.slice(from, to);
      const keyed = typed.map((row, place) => ({ ...row, key: (place === 0 && old[0]?.key) || newKey() }));
      for (const row of isHeld ? [...old, ...keyed] : []) contested.add(row.key);
      return { from, to, rows: keyed };
    });
  }
  const sent = revived(base, unsent.sent);
  const ahead = applied(base, sent ?? []);
  const waiting = sent && revived(ahead, unsent.waiting);
  const flight = sent && unsent.token ? { token: unsent.token, splices: sent } : null;
  return waiting && { rows: applied(ahead, waiting), flight, contested };
}

/** For a person to copy, when the edits fit nowhere. */
export function plainText(unsent: Unsent): string {
  return [...unsent.sent, ...unsent.waiting].flatMap((one) => one.rows.map((row) => row.text)).join("\n\n");
}

function replaced(base: readonly Row[], { from, to }: Splice): string {
  return base.slice(from, to).map(wording).join("\n");
}
