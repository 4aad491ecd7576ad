"""NIST's formats for scoring. A line's fields are separated by spaces, so none may hold one."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath

from efir.exports.order import Order
from efir.transcript import Span, Transcript

LONGEST_PAUSE_MS = 1_500  # a longer one is no longer a breath, and references leave it out


def to_rttm(order: Order) -> str:
    transcript = order.transcript
    name = recording_id(transcript.media.name)
    return "".join(
        f"SPEAKER {name} 1 {_times(span)} <NA> <NA> {_field(speaker) or 'unknown'} <NA> <NA>\n"
        for span, speaker in speaker_spans(transcript)
    )


def to_ctm(order: Order) -> str:
    from efir.folding import folded_words  # brings rapidfuzz, and `efir --help` imports this module

    transcript = order.transcript
    name, lines = recording_id(transcript.media.name), []
    for word in transcript.words:
        parts = folded_words(re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", word.spoken or word.text))  # 20 000 is one word
        for index, part in enumerate(parts):
            edges = (word.start_ms + (word.end_ms - word.start_ms) * at // len(parts) for at in (index, index + 1))
            lines.append(f"{name} 1 {_times(Span(*edges))} {part} {word.confidence:.3f}\n")
    return "".join(lines)


def speaker_spans(transcript: Transcript) -> Iterator[tuple[Span, str]]:
    """The turns, without their long pauses."""
    for turn in transcript.turns:
        start_ms = turn.start_ms
        for word, following in pairwise(turn.words):
            if following.start_ms - word.end_ms > LONGEST_PAUSE_MS:
                yield Span(start_ms, word.end_ms), turn.speaker
                start_ms = following.start_ms
        yield Span(start_ms, turn.end_ms), turn.speaker


def recording_id(file_name: str) -> str:
    return _field(PurePath(file_name).stem) or "recording"


def _field(name: str) -> str:
    """Readers take a semicolon for a comment, and a quotation mark for the start of a longer field."""
    return "_".join(re.findall(r'[^\s;"]+', name))


def _times(span: Span) -> str:
    return f"{span.start_ms / 1000:.3f} {span.duration_ms / 1000:.3f}"
