"""NIST's formats for scoring. A line's fields are separated by spaces, so none may hold one."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath

from efir.exports.order import Order
from efir.folding import folded_words
from efir.transcript import Span, Transcript, Turn, Word

LONGEST_PAUSE_MS = 1_500  # a longer one is no longer a breath, and references leave it out

_THOUSANDS = re.compile(r"(?<=\d)\s(?=\d{3}\b)")  # 20 000 is one word


def to_rttm(order: Order) -> str:
    transcript = order.transcript
    name = recording_id(transcript.media.name)
    return "".join(
        f"SPEAKER {name} 1 {_times(span)} <NA> <NA> {_field(speaker) or 'unknown'} <NA> <NA>\n"
        for span, speaker in speaker_spans(transcript)
    )


def to_ctm(order: Order) -> str:
    transcript = order.transcript
    name, lines = recording_id(transcript.media.name), []
    for word in transcript.words:
        parts = spoken_words(word)
        for index, part in enumerate(parts):
            edges = (word.start_ms + (word.end_ms - word.start_ms) * at // len(parts) for at in (index, index + 1))
            span = Span(*edges)
            lines.append((span.start_ms, f"{name} 1 {_times(span)} {part} {word.confidence:.3f}\n"))
    return "".join(line for _, line in sorted(lines, key=lambda one: one[0]))  # turns may overlap


def to_stm(order: Order) -> str:
    name, lines = recording_id(order.transcript.media.name), []
    said = [(words, turn.speaker) for turn in order.transcript.turns for words in stretches(turn)]
    for words, speaker in sorted(said, key=lambda one: one[0][0].start_ms):
        times = f"{words[0].start_ms / 1000:.3f} {words[-1].end_ms / 1000:.3f}"
        text = " ".join(part for word in words for part in spoken_words(word))
        lines.append(f"{name} 1 {_field(speaker) or 'unknown'} {times} {text}\n")
    return "".join(lines)


def spoken_words(word: Word) -> list[str]:
    return folded_words(_THOUSANDS.sub("", word.spoken or word.text))


def stretches(turn: Turn) -> Iterator[tuple[Word, ...]]:
    """A turn's words, divided at its long pauses."""
    start = 0
    for at, (word, following) in enumerate(pairwise(turn.words), 1):
        if following.start_ms - word.end_ms > LONGEST_PAUSE_MS:
            yield turn.words[start:at]
            start = at
    yield turn.words[start:]


def speaker_spans(transcript: Transcript) -> Iterator[tuple[Span, str]]:
    """The turns, without their long pauses."""
    for turn in transcript.turns:
        for words in stretches(turn):
            yield Span(words[0].start_ms, words[-1].end_ms), turn.speaker


def recording_id(file_name: str) -> str:
    return _field(PurePath(file_name).stem) or "recording"


def _field(name: str) -> str:
    """Readers take a semicolon for a comment, and a quotation mark for the start of a longer field."""
    return "_".join(re.findall(r'[^\s;"\x00-\x1f]+', name))


def _times(span: Span) -> str:
    return f"{span.start_ms / 1000:.3f} {span.duration_ms / 1000:.3f}"
