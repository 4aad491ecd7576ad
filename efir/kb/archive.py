"""Recordings and their transcripts. Each part is imported when first used, so that a search starts quickly."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from sqlalchemy import func, select

from efir.errors import MissingError
from efir.kb.bucket import located
from efir.kb.catalogue import Catalogue, recording_id_of
from efir.kb.database import Database, home_folder
from efir.kb.language_models import StoredModels
from efir.kb.media_store import MediaStore
from efir.kb.rows import read_speakers, read_word
from efir.kb.schema import LARGEST_ID, recordings, shown_transcripts, transcripts, turns
from efir.kb.source import Source
from efir.knowledge import Knowledge
from efir.transcript import Media, Model, Omission, Provenance, Transcript, Turn

if TYPE_CHECKING:
    from efir.kb.accounts import Accounts
    from efir.kb.lexicon import StoredLexicon
    from efir.kb.revisions import Revisions
    from efir.kb.search import Search
    from efir.kb.voices import Voices


class Recording(NamedTuple):
    id: int
    path: Path
    duration_ms: int


class Archive:
    """The archive in `home`; by default, the one that EFIR_DATABASE_URL or EFIR_HOME names."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = None if home is None else Path(home)
        self.database = Database(self.home)
        self.media = MediaStore(folder := self.home or home_folder())
        self.catalogue = Catalogue(self.database, folder / "work", self.media)
        self.language_models = StoredModels(self.database)

    @cached_property
    def voices(self) -> Voices:
        from efir.kb.voices import Voices

        return Voices(self.database)

    @cached_property
    def lexicon(self) -> StoredLexicon:
        from efir.kb.lexicon import StoredLexicon

        return StoredLexicon(self.database)

    @cached_property
    def revisions(self) -> Revisions:
        from efir.kb.revisions import Revisions

        return Revisions(self.database)

    @cached_property
    def search(self) -> Search:
        from efir.kb.search import Search

        return Search(self.database)

    @cached_property
    def accounts(self) -> Accounts:
        from efir.kb.accounts import Accounts

        return Accounts(self.database)

    def knowledge(self) -> Knowledge:
        """The lexicon and the language models as they are now, for a transcription."""
        return Knowledge(tuple(self.lexicon.terms()), self.language_models.packed())

    def store(self, source: Source | str | os.PathLike[str], transcript: Transcript) -> int:
        """Adds a transcript of this file, whole or not at all, and returns the recording's id."""
        from efir.kb.storing import store_transcript

        source = source if isinstance(source, Source) else Source.from_file(Path(source))
        with self.database.transaction(writes=True, only=source.sha256) as connection:
            recording_id = recording_id_of(connection, source)
            store_transcript(connection, recording_id, source.path, transcript)
        return recording_id

    def transcript(self, recording_id: int, *, machine: bool = False) -> Transcript:
        """The recording's newest transcript, with people's edits unless the `machine`'s own is asked for."""
        newest = select(func.max(transcripts.c.id)).filter_by(recording_id=recording_id, edited_from=None)
        chosen = select(transcripts).where(transcripts.c.id.in_(newest if machine else shown_transcripts(recording_id)))
        with self.database.transaction() as connection:
            row = connection.execute(chosen).first() if 0 < recording_id <= LARGEST_ID else None
            if row is None:
                raise MissingError(f"the archive has no recording {recording_id} with a transcript; see `efir status`")
            turn_rows = connection.execute(select(turns).filter_by(transcript_id=row.id).order_by(turns.c.position))
            if machine and (shown_id := connection.execute(shown_transcripts(recording_id)).scalar_one()) != row.id:
                from efir.kb.corrections import borrowed_speakers

                found = borrowed_speakers(connection, shown_id, row.id)
            else:
                found = read_speakers(connection, row.id)
            return Transcript(
                row.duration_ms,
                tuple(
                    Turn(found[turn.speaker].shown, turn.language, tuple(map(read_word, turn.words)))
                    for turn in turn_rows
                ),
                tuple(Omission(**omission) for omission in row.missed),
                Media(**row.media),
                Provenance(**row.provenance | {"models": tuple(Model(**model) for model in row.provenance["models"])}),
                tuple(sorted(found.values(), key=lambda speaker: (len(speaker.label), speaker.label))),
            )

    def recordings(self) -> list[Recording]:
        """Those that have a transcript."""
        query = select(recordings.c.id, recordings.c.path, transcripts.c.duration_ms).order_by(recordings.c.id)
        with self.database.transaction() as connection:
            rows = connection.execute(query.where(transcripts.c.id == recordings.c.transcript_id))
            return [Recording(row.id, located(row.path), row.duration_ms) for row in rows]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()
