"""A transcript as documents show it."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from efir.exports.order import Order
from efir.transcript import Transcript, Word, short_clock

PARAGRAPH_MS = 45_000  # about eight lines of a page

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Paragraph(NamedTuple):
    speaker: str
    is_new_speaker: bool
    language: str
    words: tuple[Word, ...]

    @property
    def start_ms(self) -> int:
        return self.words[0].start_ms

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def paragraphs(transcript: Transcript, *, whole_turns: bool = False) -> Iterator[Paragraph]:
    """A long turn is divided between sentences. The words of an aligned script that were not spoken are in brackets."""
    unspoken = deque(omission for omission in transcript.missed if omission.kind == "not_spoken")

    def bracketed(at_ms: int) -> Word:
        return Word(f"[not spoken: {unspoken.popleft().detail}]", at_ms, at_ms, 1.0)

    speaker = None
    for turn in transcript.turns:
        parts: list[list[Word]] = [[]]
        for word in turn.words:
            part = parts[-1]
            if part and not whole_turns and word.start_ms - part[0].start_ms > PARAGRAPH_MS and part[-1].ends_sentence:
                parts.append([])
            while unspoken and unspoken[0].start_ms <= word.start_ms:
                parts[-1].append(bracketed(word.start_ms))
            parts[-1].append(word)
        while unspoken and turn is transcript.turns[-1]:
            parts[-1].append(bracketed(turn.end_ms))
        for part in parts:
            yield Paragraph(turn.speaker, turn.speaker != speaker, turn.language, tuple(part))
            speaker = turn.speaker


def is_labelled(transcript: Transcript) -> bool:
    """Whether several people speak, or one has a name."""
    return any(turn.speaker != "S1" for turn in transcript.turns)


def title_of(order: Order) -> str:
    return order.title or PurePath(order.transcript.media.name).stem or "Transcript"


def subtitle_of(order: Order) -> str:
    return " · ".join([*order.facts, short_clock(order.transcript.duration_ms)])


def document_language(transcript: Transcript) -> str:
    counts: dict[str, int] = {}
    for turn in transcript.turns:
        counts[turn.language] = counts.get(turn.language, 0) + len(turn.words)
    return max(counts, key=counts.__getitem__, default="uk")


def printable_line(text: str) -> str:
    """With a space for each character that XML forbids or that ends a line."""
    return _UNPRINTABLE.sub(" ", text)
