"""Recordings and their transcripts."""

import os
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import Connection, insert, select, update

from efir.errors import StorageError
from efir.kb.corrections import carry_corrections
from efir.kb.database import Database
from efir.kb.language_models import StoredModels
from efir.kb.lexicon import StoredLexicon
from efir.kb.matching import match_voices
from efir.kb.rows import read_word, turn_row
from efir.kb.schema import recordings, shown_transcripts, speakers, transcripts, turns, voices
from efir.kb.source import Source
from efir.kb.voices import Voices
from efir.knowledge import Knowledge
from efir.transcript import Media, Model, Omission, Provenance, Speaker, Transcript, Turn

LARGEST_ID = 2**31 - 1


class Recording(NamedTuple):
    id: int
    path: Path
    duration_ms: int


class Archive:
    """The archive in `home`; by default, the one that EFIR_DATABASE_URL or EFIR_HOME names."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.database = Database(None if home is None else Path(home))
        self.voices = Voices(self.database)
        self.lexicon = StoredLexicon(self.database)
        self.language_models = StoredModels(self.database)

    def knowledge(self) -> Knowledge:
        """The lexicon and the language models as they are now, for a transcription."""
        return Knowledge(tuple(self.lexicon.terms()), self.language_models.packed())

    def store(self, source: Source | str | os.PathLike[str], transcript: Transcript) -> int:
        """Adds a transcript of this file, whole or not at all, and returns the recording's id."""
        source = source if isinstance(source, Source) else Source.from_file(Path(source))
        with self.database.transaction(writes=True) as connection:
            recording_id = _recording_id(connection, source)
            earlier_id = connection.scalar(shown_transcripts(recording_id))
            row = {
                "recording_id": recording_id,
                "created_at": datetime.now(UTC),
                "duration_ms": transcript.duration_ms,
                "media": asdict(transcript.media),
                "missed": [asdict(omission) for omission in transcript.missed],
                "provenance": asdict(transcript.provenance),
            }
            transcript_id = connection.execute(insert(transcripts).returning(transcripts.c.id), row).scalar_one()
            if transcript.turns:
                _store_turns(connection, transcript_id, transcript)
            connection.execute(update(recordings).filter_by(id=recording_id).values(transcript_id=transcript_id))
            if earlier_id:
                is_counted = bool(transcript.provenance.settings.get("speakers"))
                carry_corrections(connection, earlier_id, transcript_id, with_merges=not is_counted)
            match_voices(connection, speakers.c.transcript_id == transcript_id)
        return recording_id

    def transcript(self, recording_id: int) -> Transcript:
        """The recording's newest transcript."""
        newest = select(transcripts).where(transcripts.c.id.in_(shown_transcripts(recording_id)))
        with self.database.transaction() as connection:
            row = connection.execute(newest).first() if 0 < recording_id <= LARGEST_ID else None
            if row is None:
                raise StorageError(f"the archive has no recording {recording_id}; `efir status` lists what it has")
            turn_rows = connection.execute(select(turns).filter_by(transcript_id=row.id).order_by(turns.c.position))
            named = select(speakers.c.label, voices.c.name, speakers.c.naming).outerjoin_from(speakers, voices)
            found = {
                label: Speaker(label, name, naming if name else None)
                for label, name, naming in connection.execute(named.where(speakers.c.transcript_id == row.id))
            }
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
        query = select(recordings.c.id, recordings.c.path, transcripts.c.duration_ms).join_from(recordings, transcripts)
        with self.database.transaction() as connection:
            rows = connection.execute(query.where(transcripts.c.id.in_(shown_transcripts())).order_by(recordings.c.id))
            return [Recording(row.id, Path(os.fsdecode(row.path)), row.duration_ms) for row in rows]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()


def _recording_id(connection: Connection, source: Source) -> int:
    """A recording follows its file when that moves, but a copy does not take the original's place."""
    path = os.fsencode(source.path)
    known = connection.execute(select(recordings).filter_by(sha256=source.sha256)).first()
    if known is None:
        new = insert(recordings).values(sha256=source.sha256, path=path).returning(recordings.c.id)
        return int(connection.execute(new).scalar_one())
    if not Path(os.fsdecode(known.path)).is_file():
        connection.execute(update(recordings).filter_by(id=known.id).values(path=path))
    return int(known.id)


def _store_turns(connection: Connection, transcript_id: int, transcript: Transcript) -> None:
    labels = {speaker.shown: speaker.label for speaker in transcript.speakers}
    rows = [
        turn_row(transcript_id, position, replace(turn, speaker=labels.get(turn.speaker, turn.speaker)))
        for position, turn in enumerate(transcript.turns)
    ]
    connection.execute(insert(turns), rows)
    prints = {speaker.label: speaker.voiceprint for speaker in transcript.speakers}
    for label in {str(row["speaker"]) for row in rows}:
        voiceprint = prints.get(label)
        columns = asdict(voiceprint) | {"vector": np.array(voiceprint.vector, "<f4").tobytes()} if voiceprint else {}
        connection.execute(insert(speakers).values(transcript_id=transcript_id, label=label, **columns))
