"""An editor's exchange with the archive: the text that it starts from, its saves, and others' changes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from efir.kb.revisions.change import Change, within
from efir.kb.revisions.checks import check_typed
from efir.kb.revisions.records import (
    ConflictError,
    EditError,
    StoredDraft,
    TurnRow,
    Version,
    later_revisions,
    read_turn,
    rows_of,
    shown_transcript,
    version_of,
)
from efir.kb.revisions.retiming import Surroundings, TypedTurn, retimed
from efir.kb.rows import inlined
from efir.kb.schema import revisions, transcripts, turns
from efir.transcript import Span, Turn

END = 2**31 - 1  # past every position


class Edit(NamedTuple):
    """Turns to put in place of those whose positions lie in `run`. An empty run inserts before its start."""

    run: range
    turns: Sequence[Turn | TypedTurn]


def draft_at(connection: Connection, recording_id: int, version: Version) -> StoredDraft:
    own = select(transcripts).filter_by(id=version.transcript_id, recording_id=recording_id)
    if (row := connection.execute(own).first()) is None or version > version_of(connection, row):
        raise ConflictError(f"recording {recording_id} has no such version")
    found: dict[int, TurnRow | None] = dict(rows_of(connection, row))
    for revision in reversed(later_revisions(connection, row.id, version.revision)):
        found |= {one["position"]: None for one in revision.after}
        found |= {one["position"]: one for one in revision.before}
    return StoredDraft(version, {position: found[position] for position in sorted(found) if found[position]})


def changes_since(connection: Connection, shown: Row[Any], base: Version) -> StoredDraft:
    now = _checked_version(connection, shown, base)
    later = later_revisions(connection, shown.id, base.revision, with_turns=False) if now != base else []
    touched = sorted({position for one in later for position in one.gone + one.come})
    own = select(turns).filter_by(transcript_id=shown.id)
    rows = connection.execute(own.where(turns.c.position.in_(inlined(touched))))
    return StoredDraft(now, dict.fromkeys(touched) | {row.position: row._asdict() for row in rows})


def store_edits(
    connection: Connection, recording_id: int, base: Version, edits: Sequence[Edit], author: str, token: str | None
) -> None:
    shown = shown_transcript(connection, recording_id)
    _checked_version(connection, shown, base)
    sent_before = select(revisions.c.id).filter_by(transcript_id=shown.id, token=token)
    if token and connection.scalar(sent_before.where(revisions.c.id > base.revision)):
        return
    bounds = [0, *(bound for run, _ in edits for bound in (run.start, run.stop)), END]
    if any(one > other for one, other in pairwise(bounds)):
        raise EditError(f"{', '.join(str(run) for run, _ in edits[:3])} is not a run of positions, or runs in order")
    change = Change(connection, shown)
    later = later_revisions(connection, change.transcript_id, base.revision, with_turns=False)
    for run, new in edits:
        check_typed(new)
        change.refuse_stale(run, later)
        if bool(run) != bool(change.rows(within(run), 1)) or not (run or new):
            raise EditError(f"there is no turn in {run}")
    for edit in reversed(_joined(change, edits)):  # making room moves only later turns
        change.splice(edit.run, _timed(change, shown, edit))
    change.record(author, token)


def _checked_version(connection: Connection, shown: Row[Any], base: Version) -> Version:
    now = version_of(connection, shown)
    if base.transcript_id not in (shown.id, shown.edited_from) or base.revision > now.revision:
        raise ConflictError(f"recording {shown.recording_id} has another transcript now; open it again")
    return now


def _joined(change: Change, edits: Sequence[Edit]) -> list[Edit]:
    """Edits with no turn between them are one: apart, each would take the other's turns for its own or for bounds."""
    joined: list[Edit] = []
    for edit in edits:
        if joined and not change.rows(within(range(joined[-1].run.stop, edit.run.start)), 1):
            last = joined.pop()
            edit = Edit(range(last.run.start, edit.run.stop), [*last.turns, *edit.turns])
        joined.append(edit)
    return joined


def _timed(change: Change, shown: Row[Any], edit: Edit) -> Sequence[Turn]:
    if len(timed := [turn for turn in edit.turns if isinstance(turn, Turn)]) == len(edit.turns):
        return timed
    typed = [TypedTurn(turn.speaker, turn.language, turn.words) for turn in edit.turns]
    earlier, later = (read_turn(rows[0]) if rows else None for rows in change.neighbours(edit.run))
    unheard = [Span(one["start_ms"], one["end_ms"]) for one in shown.missed if one["kind"] == "speech_without_words"]
    old = [read_turn(row) for row in change.rows(within(edit.run))]
    return retimed(typed, old, Surroundings(earlier, later, shown.duration_ms, unheard))
