"""The file that a recording's transcript was made from."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from efir.errors import MediaError, MissingError
from efir.kb.bucket import located
from efir.kb.database import Database
from efir.kb.schema import LARGEST_ID, files, recordings, transcripts
from efir.kb.source import Source, Stamp
from efir.transcript import Media, Omission


class Original(NamedTuple):
    source: Source
    stamp: Stamp | None  # as a batch run saw it
    media: Media
    duration_ms: int
    missed: tuple[Omission, ...]

    def checked_path(self) -> Path:
        """Another file may have taken the name since."""
        path = self.source.path
        if (stamp := Stamp.of(path)) != self.stamp and _sha256(path, stamp) != self.source.sha256:
            raise MediaError("has changed since it was transcribed")
        return path

    @contextmanager
    def named_in_faults(self) -> Iterator[None]:
        """By its name alone, which may be shown to anyone."""
        try:
            yield
        except MediaError as error:
            raise MediaError(f"{self.media.name or 'the media'}: {error}") from error


def original_of(database: Database, recording_id: int) -> Original:
    facts = (transcripts.c[name] for name in ("media", "duration_ms", "missed"))
    query = (
        select(recordings.c.path, recordings.c.sha256, files.c.size, files.c.modified_ns, *facts)
        .join_from(recordings, transcripts, recordings.c.transcript_id == transcripts.c.id)
        .outerjoin(files, (files.c.path == recordings.c.path) & (files.c.recording_id == recordings.c.id))
        .where(recordings.c.id == recording_id)
    )
    with database.transaction() as connection:
        row = connection.execute(query).first() if 0 < recording_id <= LARGEST_ID else None
    if row is None:
        raise MissingError(f"the archive has no transcript of a recording {recording_id}; see `efir status`")
    return Original(
        Source(located(row.path), row.sha256),
        None if row.size is None else Stamp(row.size, row.modified_ns),
        Media(**row.media),
        row.duration_ms,
        tuple(Omission(**omission) for omission in row.missed),
    )


@lru_cache(maxsize=1024)
def _sha256(path: Path, _: Stamp) -> str:
    return Source.from_file(path).sha256
