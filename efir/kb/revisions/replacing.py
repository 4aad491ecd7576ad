"""The way back to a transcript that another has replaced."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from efir.kb.revisions.records import record_revision
from efir.kb.rows import read_speakers
from efir.kb.schema import revisions, transcripts

AUTHOR = "Efir"


class Replaced(NamedTuple):
    revision: int  # the one that brings it back
    speakers_lost: int  # by how many it has more than the one shown
    names_lost: list[str]


def record_replacement(connection: Connection, recording_id: int, earlier_id: int, transcript_id: int) -> None:
    """Each of the two gets a revision to be restored by, unless the history ends on the earlier one already."""
    is_listed = [one for _, one in _last_two(connection, recording_id)[:1]] == [earlier_id]
    for one in (earlier_id, transcript_id)[is_listed:]:
        record_revision(connection, one, AUTHOR, {}, {})


def last_replaced(connection: Connection, recording_id: int) -> Replaced | None:
    match _last_two(connection, recording_id):
        case [(_, shown_id), (number, earlier_id)] if shown_id != earlier_id:
            now, before = (read_speakers(connection, one).values() for one in (shown_id, earlier_id))
            lost = {one.shown for one in before if one.shown != one.label} - {one.shown for one in now}
            return Replaced(number, max(len(before) - len(now), 0), sorted(lost))
    return None


def _last_two(connection: Connection, recording_id: int) -> list[tuple[int, int]]:
    """The revisions' numbers and transcripts, the newest first."""
    own = select(revisions.c.id, revisions.c.transcript_id).join(transcripts).filter_by(recording_id=recording_id)
    return [(number, one) for number, one in connection.execute(own.order_by(revisions.c.id.desc()).limit(2))]
