"""One revision in the making, and the positions that its turns take."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select

from efir.kb.revisions.checks import check_turns, labelled, retyped
from efir.kb.revisions.copies import copy_for_editing
from efir.kb.revisions.records import GAP, ConflictError, TurnRow, names_of, read_turn, record_revision
from efir.kb.rows import inlined, turn_row
from efir.kb.schema import speakers, turns
from efir.kb.search.index import index_turns, unindex_turns
from efir.transcript import Turn

LEAST_GAP = 32  # after renumbering, so that the next split need not renumber again


class Change:
    """One revision in the making: the rows taken out of the edited copy, and those put in."""

    def __init__(self, connection: Connection, shown: Row[Any]) -> None:
        self._connection, self._duration_ms = connection, shown.duration_ms
        self.transcript_id: int = shown.id if shown.edited_from else copy_for_editing(connection, shown)
        self.before: dict[int, TurnRow] = {}
        self.after: dict[int, TurnRow] = {}

    def rows(self, which: ColumnElement[bool], limit: int | None = None, *, backwards: bool = False) -> list[TurnRow]:
        query = select(turns).filter_by(transcript_id=self.transcript_id).where(which).limit(limit)
        ordered = query.order_by(turns.c.position.desc() if backwards else turns.c.position)
        return [dict(row) for row in self._connection.execute(ordered).mappings()]

    def neighbours(self, run: range) -> tuple[list[TurnRow], list[TurnRow]]:
        """The turn before the run and the one after it, where there is one."""
        return self.rows(turns.c.position < run.start, 1, backwards=True), self.rows(turns.c.position >= run.stop, 1)

    def refuse_stale(self, run: range, later: Sequence[Row[Any]]) -> None:
        beside = [row["position"] for rows in self.neighbours(run) for row in rows] if not run else []
        for revision in later:
            gone, come = set(revision.gone), set(revision.come)
            # Two people who type the same missing sentence touch no turn in common, only the place.
            is_place_taken = not run and (run.start - 1 in gone - come or not (come - gone).isdisjoint(beside))
            if is_place_taken or any(position in run for position in gone | come):
                cause = f"{revision.author} changed this passage meanwhile, in revision {revision.id}"
                raise ConflictError(f"{cause}; open it again and repeat the edit")

    def splice(self, run: range, new: Sequence[Turn]) -> None:
        old = self.rows(within(run))
        earlier, later = self.neighbours(run)
        check_turns(new, earlier, later, self._duration_ms)
        replaced = [read_turn(row) for row in old]
        new = labelled(retyped(new, replaced), replaced, names_of(self._connection, self.transcript_id))
        floor = (earlier + old)[-1]["position"] if earlier or old else 0
        extra, moved, least = max(len(new) - len(old), 0), 0, 1
        while (gap := _gap(floor, later[moved:], extra + moved)) < least:
            moved, least = 2 * moved + 1, LEAST_GAP
            later = self.rows(turns.c.position >= run.stop, moved + 1)
        positions = [row["position"] for row in old] + [floor + gap * step for step in range(1, extra + moved + 1)]
        placed = zip(positions, [*new, *map(read_turn, later[:moved])], strict=False)
        self._swap(old + later[:moved], [turn_row(self.transcript_id, *one) for one in placed])

    def undo(self, later: Sequence[Row[Any]]) -> None:
        wanted: dict[int, TurnRow | None] = {}
        for revision in reversed(later):
            wanted |= {row["position"]: None for row in revision.after}
            wanted |= {row["position"]: row for row in revision.before}
        now = {row["position"]: row for row in self.rows(turns.c.position.in_(inlined(wanted)))}
        differing = [position for position, row in wanted.items() if now.get(position) != row]
        self._swap([now[at] for at in differing if at in now], [row for at in differing if (row := wanted[at])])

    def record(self, author: str, token: str | None = None) -> int:
        return record_revision(self._connection, self.transcript_id, author, self.before, self.after, token)

    def _swap(self, old: Sequence[TurnRow], new: Sequence[TurnRow]) -> None:
        connection, own = self._connection, {"transcript_id": self.transcript_id}
        if gone := [row["position"] for row in old]:
            unindex_turns(connection, self.transcript_id, gone)
            connection.execute(delete(turns).filter_by(**own).where(turns.c.position.in_(inlined(gone))))
        for label in {row["speaker"] for row in new} - names_of(connection, self.transcript_id).keys():
            connection.execute(insert(speakers).values(**own, label=label))
        if new:
            connection.execute(insert(turns), list(new))
            index_turns(connection, self.transcript_id, [row["position"] for row in new])
        self.before |= {row["position"]: row for row in old if self.after.pop(row["position"], None) is None}
        self.after |= {row["position"]: row for row in new}


def within(run: range) -> ColumnElement[bool]:
    return turns.c.position.between(run.start, run.stop - 1)


def _gap(floor: int, following: Sequence[TurnRow], count: int) -> int:
    """The even step at which `count` turns fit between a position and the next turn."""
    return int(following[0]["position"] - floor) // (count + 1) if following else GAP
