"""Turns and speakers as rows of their tables, and back."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import BindParameter, Connection, bindparam, select

from efir.kb.schema import speakers, voices
from efir.transcript import Alternative, Speaker, Turn, Word


def inlined(numbers: Collection[int]) -> BindParameter[list[int]]:
    """For IN. They are written into the statement, since there may be more than a database takes as parameters."""
    return bindparam(None, list(numbers), expanding=True, literal_execute=True)


def turn_row(transcript_id: int, position: int, turn: Turn) -> dict[str, object]:
    return {
        "transcript_id": transcript_id,
        "position": position,
        "speaker": turn.speaker,
        "language": turn.language,
        "start_ms": turn.start_ms,
        "end_ms": turn.end_ms,
        "words": [
            [w.text, w.start_ms, w.end_ms, w.confidence, w.language, w.spoken, *w.alternatives] for w in turn.words
        ],
    }


def read_word(fields: Sequence[Any]) -> Word:
    if len(fields) == 6:  # most words, which have no alternatives
        return Word(*fields)
    text, start_ms, end_ms, confidence, language, spoken, *others = fields
    return Word(text, start_ms, end_ms, confidence, language, spoken, tuple(map(Alternative._make, others)))


def read_speakers(connection: Connection, transcript_id: int) -> dict[str, Speaker]:
    """By label, with their names."""
    named = select(speakers.c.label, voices.c.name, speakers.c.naming).outerjoin_from(speakers, voices)
    rows = connection.execute(named.where(speakers.c.transcript_id == transcript_id).order_by(speakers.c.label))
    return {label: Speaker(label, name, naming if name else None) for label, name, naming in rows}
