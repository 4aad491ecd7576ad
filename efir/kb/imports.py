"""Puts a transcript that was made elsewhere into the archive, once, and over nothing unless told to."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Literal

from sqlalchemy import Connection, Row, func, insert, select, update

from efir.kb.archive import Archive
from efir.kb.catalogue import recording_id_of
from efir.kb.revisions import ConflictError
from efir.kb.schema import recordings, shown_transcripts, speakers, transcripts, turns, voices
from efir.kb.source import Source, Stamp
from efir.kb.storing import store_transcript
from efir.kb.voices import name_key
from efir.transcript import Speaker, Transcript

Outcome = Literal["added", "known", "joined"]  # the last: it was there without its media


def store_import(
    archive: Archive,
    transcript: Transcript,
    file: Source,
    media: tuple[Source, Stamp] | None,
    facts: Mapping[str, str | None],
    *,
    force: bool,
) -> tuple[int, Outcome]:
    """Until it has media, a recording is known by the transcript's own `file`. `facts` fill in what it lacks."""
    source = media[0] if media else file
    known = _recording(archive, transcript, file, source)
    is_held = known is not None and known.transcript_id and _holds(archive, known.id, transcript, is_exact=force)
    outcome: Outcome = "known" if is_held else "added"
    with archive.database.transaction(writes=True) as connection:
        recording_id = known.id if known else recording_id_of(connection, source)
        if not is_held:
            _store(connection, recording_id, file, transcript, force=force)
        recording = update(recordings).filter_by(id=recording_id)
        if media and known and known.sha256 != source.sha256:
            connection.execute(recording.values(sha256=source.sha256, path=os.fsencode(source.path)))
            length = {"duration_ms": transcript.duration_ms, "media": asdict(transcript.media)}
            connection.execute(update(transcripts).filter_by(recording_id=recording_id).values(length))
            outcome = "joined" if is_held else outcome
        if given := {name: func.coalesce(recordings.c[name], value) for name, value in facts.items() if value}:
            is_dated = known and known.air_time  # otherwise a name comes before the tag that was stored just now
            dated = {"air_time": facts["air_time"]} if facts.get("air_time") and not is_dated else {}
            connection.execute(recording.values(given | dated))
    if media:
        archive.catalogue.register(*media, {})  # so that a batch run need not read it again
    return recording_id, outcome


def _recording(archive: Archive, transcript: Transcript, file: Source, source: Source) -> Row[Any] | None:
    """The media's; or this file's from when it had none; or, for want of media, one that has these very words."""
    choices = recordings.c.sha256 == source.sha256, recordings.c.sha256 == file.sha256
    with archive.database.transaction() as connection:
        for choice in (*choices, recordings.c.path == os.fsencode(file.path)):
            if found := connection.execute(select(recordings).where(choice)).first():
                return found
        if source != file or not transcript.turns:
            return None
        last = select(turns.c.end_ms).filter_by(transcript_id=transcripts.c.id).order_by(turns.c.position.desc())
        ends_alike = last.limit(1).scalar_subquery() == transcript.turns[-1].end_ms
        alike = recordings.c.id.in_(select(transcripts.c.recording_id).where(ends_alike))
        candidates = connection.execute(select(recordings).where(alike)).all()
    return next((one for one in candidates if _holds(archive, one.id, transcript, is_exact=False)), None)


def _holds(archive: Archive, recording_id: int, transcript: Transcript, *, is_exact: bool) -> bool:
    """Unless it must be exact, people may since have named its speakers and edited it."""
    if is_exact:
        return archive.transcript(recording_id).turns == transcript.turns
    words = list(transcript.words)
    return any(list(archive.transcript(recording_id, machine=machine).words) == words for machine in (True, False))


def _store(connection: Connection, recording_id: int, file: Source, transcript: Transcript, *, force: bool) -> None:
    shown = connection.execute(select(transcripts).where(transcripts.c.id.in_(shown_transcripts(recording_id)))).first()
    if shown and not force:
        held = "a transcript that people have edited" if shown.edited_from else "another transcript"
        raise ConflictError(f"{file.path}: recording {recording_id} has {held}; --force shows this one in its place")
    store_transcript(connection, recording_id, file.path, transcript, is_imported=True)
    _name(connection, connection.execute(shown_transcripts(recording_id)).scalar_one(), transcript.speakers)


def _name(connection: Connection, transcript_id: int, named: Sequence[Speaker]) -> None:
    """They have no voiceprints, so matching never takes these names away."""
    labels = set(connection.scalars(select(speakers.c.label).filter_by(transcript_id=transcript_id)))
    for speaker in named:
        which = {"transcript_id": transcript_id, "label": speaker.label}
        if speaker.label not in labels:
            connection.execute(insert(speakers).values(which))
        if speaker.name:
            key = name_key(speaker.name)
            new = insert(voices).values(name=speaker.name, key=key).returning(voices.c.id)
            voice_id = connection.scalar(select(voices.c.id).filter_by(key=key)) or connection.scalar(new)
            naming = speaker.naming or "user"
            connection.execute(update(speakers).filter_by(**which).values(voice_id=voice_id, naming=naming))
