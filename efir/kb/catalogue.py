"""Every recording with its state and its facts, and the files that it was seen in."""

import hashlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, bindparam, case, delete, func, insert, select, update

from efir.errors import MissingError, OptionError
from efir.kb.bucket import located
from efir.kb.database import Database, hold
from efir.kb.media_store import MediaStore
from efir.kb.rows import inlined
from efir.kb.schema import LARGEST_ID, files, recordings, shown_transcripts, transcripts
from efir.kb.source import Source, Stamp, is_there
from efir.kb.work import WorkFolder

State = Literal["queued", "running", "done", "failed"]
Review = Literal["unreviewed", "in_review", "reviewed"]
FACTS = ("title", "channel", "programme", "air_time")
UNREADABLE = Stamp(-1, -1)
FILES = "files"  # held by whoever writes that table or several recordings, who could otherwise deadlock

with_transcripts = recordings.outerjoin(transcripts, transcripts.c.id == recordings.c.transcript_id)
review_state = func.coalesce(
    recordings.c.review, case((transcripts.c.edited_from > 0, "in_review"), (transcripts.c.id > 0, "unreviewed"))
)


class Listing(NamedTuple):
    id: int
    path: Path
    state: State
    error: str | None
    title: str | None
    channel: str | None
    programme: str | None
    air_time: str | None
    duration_ms: int | None  # None until it has a transcript
    is_edited: bool
    review: Review | None  # None until it has a transcript
    progress: float | None  # the share that is transcribed; it holds only while the recording is running


class Catalogue:
    def __init__(self, database: Database, work: Path, media: MediaStore) -> None:
        self._database, self.work, self.media = database, WorkFolder(database, work), media

    def listings(self, chosen: int | Collection[int] | Select[Any] | None = None) -> list[Listing]:
        """All, some or one. A recording is running only while a live process holds its lock or its job.

        So a killed run leaves none so. One asked for alone is never called running: its caller may be the holder.
        """
        own = (recordings.c[name] for name in ("id", "path", "state", "error", *FACTS))
        is_edited = transcripts.c.edited_from.is_not(None)
        query = select(*own, transcripts.c.duration_ms, is_edited, review_state, recordings.c.progress)
        query = query.select_from(with_transcripts).order_by(recordings.c.id)
        if chosen is not None:
            ids = [chosen] if isinstance(chosen, int) else chosen
            query = query.where(recordings.c.id.in_(ids if isinstance(ids, Select) else inlined(ids)))
        with self._database.transaction() as connection:
            found = [Listing._make((one, located(path), *rest)) for one, path, *rest in connection.execute(query)]
        running = set() if isinstance(chosen, int) else self.work.claimed()
        return [one._replace(state="running") if one.id in running and one.state == "queued" else one for one in found]

    def unfinished(self) -> list[Listing]:
        """Those that are queued or running."""
        return self.listings(select(recordings.c.id).filter_by(state="queued"))

    def not_done(self) -> list[Listing]:
        return self.listings(select(recordings.c.id).where(recordings.c.state.in_(("queued", "failed"))))

    def has_transcripts(self) -> bool:
        with self._database.transaction() as connection:
            return connection.scalar(shown_transcripts().limit(1)) is not None

    def queued_ids(self) -> list[int]:
        """Of those that are queued or running, the oldest first."""
        with self._database.transaction() as connection:
            return list(connection.scalars(select(recordings.c.id).filter_by(state="queued").order_by(recordings.c.id)))

    def holder(self, sha256: str) -> Listing | None:
        """The recording with this content. It is asked for alone, which spares a look at every lock and job."""
        with self._database.transaction() as connection:
            recording_id = connection.scalar(select(recordings.c.id).filter_by(sha256=sha256))
        return next(iter(self.listings(recording_id)), None) if recording_id else None

    def files(self, recording_id: int | None = None) -> dict[Path, tuple[Stamp, int]]:
        """Each file as it was when last read, and its recording."""
        query = select(files) if recording_id is None else select(files).filter_by(recording_id=recording_id)
        with self._database.transaction() as connection:
            rows = connection.execute(query)
            return {located(row.path): (Stamp(row.size, row.modified_ns), row.recording_id) for row in rows}

    def register(self, source: Source, stamp: Stamp, facts: Mapping[str, str]) -> int:
        """Queues the recording if it is new, or if it failed in another file."""
        path = os.fsencode(source.path)
        with self._database.transaction(writes=True, only=FILES) as connection:
            earlier_id = connection.scalar(delete(files).filter_by(path=path).returning(files.c.recording_id))
            recording_id = recording_id_of(connection, source)
            connection.execute(insert(files).values(path=path, recording_id=recording_id, **stamp._asdict()))
            again = update(recordings).filter_by(id=recording_id, state="failed")
            connection.execute(again.values(state="queued", error=None))
            # What the file held before is gone, and with it any reason to wait for it or to report it.
            has_file = select(files).filter_by(recording_id=earlier_id).exists()
            gone = delete(recordings).filter_by(id=earlier_id, transcript_id=None).where(~has_file)
            earlier = connection.execute(gone.returning(*(recordings.c[name] for name in FACTS))).mappings().first()
            inherited = {name: value for name, value in (earlier or {}).items() if value}
            _describe(connection, recording_id, inherited | dict(facts))
        return recording_id

    def register_unreadable(self, path: Path, error: str, facts: Mapping[str, str]) -> int:
        """Until it can be read, a file is known by its path."""
        recording_id = self.register(
            Source(path, hashlib.sha256(b"unread " + os.fsencode(path)).hexdigest()), UNREADABLE, facts
        )
        self.fail(recording_id, error)
        return recording_id

    def describe(self, recording_id: int, facts: Mapping[str, str | float | None]) -> None:
        """Sets any of the facts, the review state and the progress."""
        with self._database.transaction(writes=True, only=recording_id) as connection:
            _describe(connection, recording_id, facts)

    def relocate(self, recording_id: int, path: Path) -> None:
        """For when another file has taken the name of the recording's own."""
        with self._database.transaction(writes=True, only=recording_id) as connection:
            connection.execute(update(recordings).filter_by(id=recording_id).values(path=os.fsencode(path)))

    def queue(self, recording_ids: Collection[int]) -> None:
        again = update(recordings).where(recordings.c.id == bindparam("one"))
        again = again.values(state="queued", error=None, progress=None)
        if recording_ids:
            with self._database.transaction(writes=True, only=FILES) as connection:
                connection.execute(again, [{"one": one} for one in recording_ids])

    def fail(self, recording_id: int, error: str, *, is_unread: bool = False) -> None:
        """Unless another run has finished it meanwhile. If its file `is_unread`, every later run tries it again."""
        waiting = update(recordings).where(recordings.c.id == recording_id, recordings.c.state != "done")
        with self._database.transaction(writes=True, only=FILES) as connection:
            failed = connection.execute(waiting.values(state="failed", error=error.encode(errors="replace").decode()))
            if is_unread and failed.rowcount:
                connection.execute(update(files).filter_by(recording_id=recording_id).values(UNREADABLE._asdict()))

    def remove(self, recording_ids: Collection[int], *, with_edits: bool = False) -> None:
        """All or none, with their transcripts, edits and voiceprints. The media stays, unless it was uploaded."""
        from efir.kb.search.index import unindex_turns
        from efir.kb.voices import holds_reference, tidy

        contents, took_reference = [], False
        self.media.check()
        with self._database.transaction(writes=True) as connection:
            for one in dict.fromkeys(recording_ids):
                row = (
                    connection.execute(select(recordings).filter_by(id=one)).first() if 0 < one <= LARGEST_ID else None
                )
                if row is None:
                    raise MissingError(f"the archive has no recording {one}; nothing was removed")
                edited = select(transcripts.c.id).filter_by(recording_id=one).where(transcripts.c.edited_from > 0)
                if not with_edits and connection.scalar(edited):
                    raise OptionError(f"people have edited recording {one}; --force removes it with their edits")
                took_reference |= holds_reference(connection, one)
                if row.transcript_id:
                    unindex_turns(connection, row.transcript_id)
                connection.execute(delete(recordings).filter_by(id=one))
                contents.append(row.sha256)
            tidy(connection, rematch=took_reference)
        for one in recording_ids:
            self.work.clear(one)
        for sha256 in contents:
            self.media.erase(sha256)
        self._database.scrub()


def recording_id_of(connection: Connection, source: Source) -> int:
    """A recording follows its file when that moves, but a copy does not take the original's place."""
    path = os.fsencode(source.path)
    hold(connection, source.sha256)
    known = connection.execute(select(recordings).filter_by(sha256=source.sha256).with_for_update()).first()
    if known is None:
        new = insert(recordings).values(sha256=source.sha256, path=path, state="queued").returning(recordings.c.id)
        return int(connection.execute(new).scalar_one())
    holder = connection.scalar(select(files.c.recording_id).filter_by(path=known.path))
    if not is_there(located(known.path)) or holder not in (None, known.id):
        connection.execute(update(recordings).filter_by(id=known.id).values(path=path))
    return int(known.id)


def _describe(connection: Connection, recording_id: int, facts: Mapping[str, str | float | None]) -> None:
    if facts:
        connection.execute(update(recordings).filter_by(id=recording_id).values(facts))
