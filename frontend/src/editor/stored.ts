/** The text as the server has it, in one version. */
import type { Schemas } from "../api";
import { rekeyed, type Splice } from "./merge";
import { type Row, rowOf, typedTurn } from "./rows";

export class Stored {
  readonly rows: Row[];
  private readonly positions: number[];

  constructor(
    readonly version: Schemas["Version"] = { transcript: 0, revision: 0 },
    private readonly byPosition = new Map<number, Row>(),
  ) {
    this.positions = [...byPosition.keys()].sort((one, other) => one - other);
    this.rows = this.positions.flatMap((position) => byPosition.get(position) ?? []);
  }

  /** `expected` is this text with the edits that these changes confirm. */
  after(changes: Schemas["Changes"], expected: readonly Row[] = this.rows): Stored {
    const byPosition = new Map(this.byPosition);
    for (const position of [...changes.gone, ...changes.turns.map((turn) => turn.position)])
      byPosition.delete(position);
    const untouched = new Set([...byPosition.values()].map((row) => row.key));
    const arrived = rekeyed(
      changes.turns.map((turn) => rowOf(turn)),
      expected.filter((row) => !untouched.has(row.key)),
    );
    for (const [place, row] of arrived.entries()) byPosition.set(changes.turns[place]?.position ?? 0, row);
    return new Stored(changes.version, byPosition);
  }

  edit({ from, to, rows }: Splice): Schemas["Edit"] {
    const past = (place: number) => (this.positions[place - 1] ?? -1) + 1;
    return { start: from < to ? past(from + 1) - 1 : past(to), stop: past(to), turns: rows.map(typedTurn) };
  }
}
