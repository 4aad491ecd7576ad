"""Efir's own format: all that a transcript holds, with times in seconds."""

import json
from dataclasses import asdict

from efir.transcript import Omission, Transcript, Turn, Word

VERSION = 1


def to_json(transcript: Transcript) -> str:
    document = {
        "version": VERSION,
        "duration": transcript.duration_ms / 1000,
        "media": asdict(transcript.media),
        "provenance": asdict(transcript.provenance),
        "missed": [{"kind": part.kind, **_times(part), "detail": part.detail} for part in transcript.missed],
        "turns": [_turn(turn) for turn in transcript.turns],
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def _turn(turn: Turn) -> dict[str, object]:
    words = [
        {
            "text": word.text,
            "spoken": word.spoken,
            **_times(word),
            "confidence": word.confidence,
            "language": word.language,
        }
        for word in turn.words
    ]
    return {"speaker": turn.speaker, "language": turn.language, **_times(turn), "text": turn.text, "words": words}


def _times(part: Word | Turn | Omission) -> dict[str, float]:
    return {"start": part.start_ms / 1000, "end": part.end_ms / 1000}
