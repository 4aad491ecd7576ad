"""Efir's own format: all that a transcript holds, with times in seconds."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from typing import Any

import orjson

from efir.exports.order import Order
from efir.transcript import (
    UNDETERMINED,
    Alternative,
    Media,
    Model,
    Omission,
    Provenance,
    Span,
    Speaker,
    Transcript,
    Turn,
    Word,
)

FOREIGN = "not an Efir transcript"
VERSION = 1
LATEST_S = 10**9  # over thirty years


def to_json(order: Order) -> str:
    transcript = order.transcript
    document = {
        "version": VERSION,
        "duration": transcript.duration_ms / 1000,
        "media": asdict(transcript.media),
        "provenance": asdict(transcript.provenance),
        "missed": [omission_fields(part) for part in transcript.missed],
        "speakers": [speaker_fields(one) for one in transcript.speakers],
        "turns": [turn_fields(turn) for turn in transcript.turns],
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def omission_fields(omission: Omission) -> dict[str, object]:
    return {"kind": omission.kind, **_times(omission), "detail": omission.detail}


def speaker_fields(speaker: Speaker) -> dict[str, object]:
    return {"label": speaker.label, "name": speaker.name, "naming": speaker.naming}


def turn_fields(turn: Turn) -> dict[str, object]:
    words = [
        {
            "text": word.text,
            "spoken": word.spoken,
            **_times(word),
            "confidence": word.confidence,
            "language": word.language,
            **({"alternatives": [other._asdict() for other in word.alternatives]} if word.alternatives else {}),
        }
        for word in turn.words
    ]
    return {"speaker": turn.speaker, "language": turn.language, **_times(turn), "text": turn.text, "words": words}


def _times(part: Word | Turn | Omission) -> dict[str, float]:
    return {"start": part.start_ms / 1000, "end": part.end_ms / 1000}


def from_json(text: str) -> Transcript:
    """A turn's text and times come from its words. Unknown fields are ignored. Any fault is a ValueError."""
    document = orjson.loads(text)  # as the archive reads its own: no NaN, infinity or half of a surrogate pair
    if not isinstance(document, dict) or document.get("version") != VERSION:
        raise ValueError(f'{FOREIGN}: it lacks "version": {VERSION}')
    with _reading("the transcript"):
        media, provenance = document.get("media", {}), document.get("provenance", {})
        if not isinstance(turns := document["turns"], list):
            raise TypeError("its turns are not a list")
        outline = Transcript(
            _ms(document["duration"]),
            (),
            tuple(Omission(one["kind"], *_span(one), one.get("detail", "")) for one in document.get("missed", ())),
            Media(**{field.name: media[field.name] for field in fields(Media) if field.name in media}),
            Provenance(
                provenance.get("efir_version", ""),
                tuple(Model(one["role"], one["name"], one["revision"]) for one in provenance.get("models", ())),
                provenance.get("settings", {}),
            ),
            tuple(map(_read_speaker, document.get("speakers", ()))),
        )
        _text(outline.media.name)
    return replace(outline, turns=tuple(_read_turn(turn, number) for number, turn in enumerate(turns, 1)))


def _read_speaker(speaker: Any) -> Speaker:
    name = speaker["name"]
    return Speaker(_text(speaker["label"]), name if name is None else _text(name), speaker["naming"])


def _read_turn(turn: Any, number: int) -> Turn:
    with _reading(f"turn {number}"):
        language = _text(turn.get("language", UNDETERMINED))
        words = tuple(
            Word(
                _text(word["text"]),
                *_span(word),
                _number(word.get("confidence", 1.0)),
                _text(word.get("language", language)),
                _text(word.get("spoken", "")),
                tuple(Alternative(_text(one["text"]), _number(one["score"])) for one in word.get("alternatives", ())),
            )
            for word in turn["words"]
        )
        read = Turn(_text(turn["speaker"]), language, words)
        if _text(turn.get("text", read.text)).split() != read.text.split():
            raise ValueError("its text and its words differ; correct both")
        return read


@contextmanager
def _reading(part: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{part} lacks the field {error}") from error
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{part} is not valid: {error}") from error


def _span(part: Any) -> Span:
    return Span(_ms(part["start"]), _ms(part["end"]))


def _ms(seconds: Any) -> int:
    if not 0 <= (time_s := _number(seconds)) <= LATEST_S:
        raise ValueError(f"{time_s:g} is not a time in seconds")
    return round(time_s * 1000)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{_quoted(value)} is not a number") from error


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{_quoted(value)} is not a string")
    return value


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:60]
