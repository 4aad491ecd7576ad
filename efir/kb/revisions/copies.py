"""Which of a recording's transcripts is shown: the copy that people edit, or another."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, literal, select, update

from efir.kb.corrections import carry_corrections, is_speaker
from efir.kb.matching import match_voices
from efir.kb.revisions.records import GAP
from efir.kb.rows import read_speakers
from efir.kb.schema import recordings, speakers, transcripts, turns
from efir.kb.search.index import index_turns, move_index, unindex_turns
from efir.kb.search.schema import passages


def copy_for_editing(connection: Connection, machines: Row[Any]) -> int:
    """Shows a copy in place of the machine's transcript. Names and voiceprints move, so that each exists once."""
    row = machines._asdict() | {"created_at": datetime.now(UTC), "edited_from": machines.id}
    del row["id"]
    copy_id: int = connection.execute(insert(transcripts).returning(transcripts.c.id), row).scalar_one()
    changed = {"transcript_id": literal(copy_id), "position": (turns.c.position + 1) * GAP}
    for table in (turns, speakers):
        copied = select(*(changed.get(column.name, column) for column in table.c))
        connection.execute(
            insert(table).from_select(table.c.keys(), copied.where(table.c.transcript_id == machines.id))
        )
    connection.execute(
        update(speakers).filter_by(transcript_id=machines.id).values(voice_id=None, naming=None, vector=None)
    )
    move_index(connection, machines.id, copy_id, (passages.c.position + 1) * GAP)
    connection.execute(update(recordings).filter_by(id=machines.recording_id).values(transcript_id=copy_id))
    return copy_id


def go_over(connection: Connection, shown: Row[Any], transcript_id: int) -> None:
    """Shows another of the recording's transcripts. Names follow their speakers, as when it is transcribed again."""
    own = speakers.c.transcript_id == transcript_id
    carry_corrections(connection, shown.id, transcript_id, with_merges=False)
    # A transcript that was hidden gave up its voiceprints, so each name brings its own along.
    bare = select(speakers).where(own).filter_by(naming="user", vector=None).order_by(speakers.c.label)
    # Not to one with fewer speakers, such as subtitles: the names could not be told apart on the way back.
    is_coarser = len(read_speakers(connection, transcript_id)) < len(read_speakers(connection, shown.id))
    for speaker in [] if is_coarser else connection.execute(bare).all():
        left = select(speakers).filter_by(transcript_id=shown.id, voice_id=speaker.voice_id).order_by(speakers.c.label)
        if speaker.voice_id and (holder := connection.execute(left).first()):
            moved = holder._asdict() | {"transcript_id": transcript_id, "label": speaker.label}
            connection.execute(update(speakers).where(is_speaker(speaker)).values(moved))
            connection.execute(
                update(speakers).where(is_speaker(holder)).values(voice_id=None, naming=None, vector=None)
            )
    match_voices(connection, own)
    unindex_turns(connection, shown.id)
    connection.execute(update(recordings).filter_by(id=shown.recording_id).values(transcript_id=transcript_id))
    index_turns(connection, transcript_id)
