"""A turn as a row of the table `turns`, and back."""

from collections.abc import Sequence
from typing import Any

from efir.transcript import Alternative, Turn, Word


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
    text, start_ms, end_ms, confidence, language, spoken, *others = fields
    return Word(text, start_ms, end_ms, confidence, language, spoken, tuple(map(Alternative._make, others)))
