"""Puts a machine's transcript into the archive."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, func, insert, select, update

from efir.air_time import from_file_name
from efir.kb.corrections import carry_corrections
from efir.kb.matching import match_voices
from efir.kb.rows import turn_row
from efir.kb.schema import recordings, shown_transcripts, speakers, transcripts, turns
from efir.kb.search.index import index_turns, unindex_turns
from efir.transcript import Transcript


def store_transcript(
    connection: Connection, recording_id: int, path: Path, transcript: Transcript, *, is_imported: bool = False
) -> None:
    """It becomes the one shown, unless people have edited that. One that `is_imported` is shown even then."""
    shown = select(transcripts.c.id, transcripts.c.edited_from).where(
        transcripts.c.id.in_(shown_transcripts(recording_id))
    )
    earlier = connection.execute(shown).first()
    row = {
        "recording_id": recording_id,
        "created_at": datetime.now(UTC),
        "duration_ms": transcript.duration_ms,
        "media": asdict(transcript.media),
        "missed": [asdict(omission) for omission in transcript.missed],
        "provenance": asdict(transcript.provenance),
    }
    transcript_id = connection.execute(insert(transcripts).returning(transcripts.c.id), row).scalar_one()
    if is_hidden := bool(earlier and earlier.edited_from and not is_imported):
        # Voiceprints are kept only where `efir speakers forget` finds them.
        bare = tuple(replace(speaker, voiceprint=None) for speaker in transcript.speakers)
        transcript = replace(transcript, speakers=bare)
    if transcript.turns:
        _store_turns(connection, transcript_id, transcript)
    # A file's tags often tell when it was copied, so a date in its name comes first.
    air_time = func.coalesce(recordings.c.air_time, from_file_name(path.name, None) or transcript.media.air_time)
    recording = update(recordings).filter_by(id=recording_id)
    connection.execute(recording.values(state="done", error=None, progress=None, air_time=air_time))
    if not is_hidden:
        if earlier:
            from efir.kb.revisions.replacing import record_replacement  # slow to import, and seldom needed

            record_replacement(connection, recording_id, earlier.id, transcript_id)
            unindex_turns(connection, earlier.id)
            is_counted = is_imported or bool(transcript.provenance.settings.get("speakers"))
            carry_corrections(connection, earlier.id, transcript_id, with_merges=not is_counted)
        connection.execute(recording.values(transcript_id=transcript_id, review=None))
        index_turns(connection, transcript_id)
    match_voices(connection, speakers.c.transcript_id == transcript_id)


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
