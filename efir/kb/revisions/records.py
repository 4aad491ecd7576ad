"""What a revision is, and how revisions and turns are read and recorded."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, insert, select

from efir.errors import EfirError, MissingError, OptionError
from efir.kb.rows import read_speakers, read_word
from efir.kb.schema import LARGEST_ID, revisions, shown_transcripts, transcripts, turns
from efir.transcript import Turn

LONGEST_AUTHOR = 200
GAP = 1024  # between a copy's positions: ten halvings, and room for two million turns in 32 bits
TurnRow = dict[str, Any]  # a row of `turns`


class EditError(EfirError):
    """An edit would leave a transcript that makes no sense."""


class ConflictError(EditError):
    """An edit started from text that has changed since."""


class Version(NamedTuple):
    """The state of a recording's text that an editor starts from."""

    transcript_id: int
    revision: int  # 0 before any edit


class Draft(NamedTuple):
    """Turns by position, each with its speaker's label. None stands where a turn has gone."""

    version: Version
    turns: dict[int, Turn | None]


class StoredDraft(NamedTuple):
    """A draft as rows, which is much the quicker for whoever only passes it on."""

    version: Version
    rows: Mapping[int, TurnRow | None]

    @property
    def turns(self) -> dict[int, Turn | None]:
        return {position: read_turn(row) if row else None for position, row in self.rows.items()}


class Revision(NamedTuple):
    """With no turns, it is a change to another transcript of the recording."""

    number: int
    created_at: datetime
    author: str
    before: tuple[Turn, ...]
    after: tuple[Turn, ...]


def shown_transcript(connection: Connection, recording_id: int) -> Row[Any]:
    query = select(transcripts).where(transcripts.c.id.in_(shown_transcripts(recording_id)))
    if 0 < recording_id <= LARGEST_ID and (row := connection.execute(query).first()):
        return row
    raise MissingError(f"the archive has no transcript of recording {recording_id}; `efir status` lists what it has")


def version_of(connection: Connection, shown: Row[Any]) -> Version:
    newest = select(func.max(revisions.c.id)).filter_by(transcript_id=shown.id)
    return Version(shown.id, (shown.edited_from and connection.scalar(newest)) or 0)


def rows_of(connection: Connection, shown: Row[Any]) -> dict[int, TurnRow]:
    """By the positions that they have in the copy, or will have."""
    rows = connection.execute(select(turns).filter_by(transcript_id=shown.id).order_by(turns.c.position))
    return {row.position if shown.edited_from else (row.position + 1) * GAP: row._asdict() for row in rows}


def read_turn(row: TurnRow) -> Turn:
    return Turn(row["speaker"], row["language"], tuple(map(read_word, row["words"])))


def names_of(connection: Connection, transcript_id: int) -> dict[str, str]:
    """What an export calls each label."""
    return {label: speaker.shown for label, speaker in read_speakers(connection, transcript_id).items()}


def with_names(some: Iterable[Turn], names: Mapping[str, str]) -> list[Turn]:
    return [dataclasses.replace(turn, speaker=names.get(turn.speaker, turn.speaker)) for turn in some]


def record_revision(
    connection: Connection,
    transcript_id: int,
    author: str,
    before: Mapping[int, TurnRow],
    after: Mapping[int, TurnRow],
    token: str | None = None,
) -> int:
    author = " ".join(author.split())
    if not author or len(author) > LONGEST_AUTHOR or not author.isprintable():
        raise OptionError(f"an author's name must have 1 to {LONGEST_AUTHOR} printable characters")
    new = insert(revisions).values(
        transcript_id=transcript_id,
        created_at=datetime.now(UTC),
        author=author,
        token=token,
        gone=sorted(before),
        come=sorted(after),
        before=[before[position] for position in sorted(before)],
        after=[after[position] for position in sorted(after)],
    )
    return int(connection.execute(new.returning(revisions.c.id)).scalar_one())


def later_revisions(
    connection: Connection, transcript_id: int, number: int, *, with_turns: bool = True
) -> Sequence[Row[Any]]:
    columns = (column for column in revisions.c if with_turns or column.name not in ("before", "after"))
    query = select(*columns).filter_by(transcript_id=transcript_id).where(revisions.c.id > number)
    return connection.execute(query.order_by(revisions.c.id)).all()


def revision_row(connection: Connection, recording_id: int, number: int) -> Row[Any]:
    query = select(revisions).filter_by(id=number).join(transcripts).filter_by(recording_id=recording_id)
    if 0 < number <= LARGEST_ID and (row := connection.execute(query).first()):
        return row
    raise OptionError(f"recording {recording_id} has no revision {number}; `efir history {recording_id}` lists them")


def read_revision(row: Row[Any]) -> Revision:
    created_at = row.created_at if row.created_at.tzinfo else row.created_at.replace(tzinfo=UTC)  # SQLite drops it
    return Revision(row.id, created_at, row.author, tuple(map(read_turn, row.before)), tuple(map(read_turn, row.after)))
