"""From aligned tokens to words."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from efir.transcript import Span, Word

DASHES = frozenset("-‐‑‒–—―−")
OPENING_MARKS = frozenset("«„“‘([¿¡№§$")
NOT_TEXT = re.compile("[\ufffd♩-♯]")  # a broken character, or a subtitler's notes
# The longest that slow speech takes over a text: a second for "Україна", and more for "2022", which is four words.
BASE_MS = 300
LETTER_MS = 100
DIGIT_MS = 600


class Piece(NamedTuple):
    """A token, or the few that make up one character. It lasts until the next one starts, pause or not."""

    text: str
    start_ms: int
    end_ms: int
    probability: float


class Draft(NamedTuple):
    """A word with its marks, and those of its pieces that are spoken."""

    text: str
    pieces: tuple[Piece, ...]

    @property
    def longest_ms(self) -> int:
        return _longest_ms(self.text)

    def to_word(self, turn: Span, language: str) -> Word:
        """The word on its chunk's timeline, less any pause that the alignment gave it."""
        first, last = self.pieces[0], self.pieces[-1]
        start = max(first.start_ms, first.end_ms - _longest_ms(first.text))  # a pause falls to the piece after it
        end = min(last.end_ms, last.start_ms + _longest_ms(last.text)) if len(self.pieces) > 1 else last.end_ms
        start = max(start, end - self.longest_ms)
        start, end = (min(turn.start_ms + time, turn.end_ms) for time in (start, end))
        return Word(self.text, start, end, min(1.0, math.prod(piece.probability for piece in self.pieces)), language)


def draft_words(pieces: Sequence[Piece]) -> list[Draft]:
    """Splits at spaces only, and gives marks that stand alone to a neighbour."""
    texts = [NOT_TEXT.sub("", piece.text) for piece in pieces]
    owners = [index for index, text in enumerate(texts) for _ in text]  # a piece for each character
    drafts: list[Draft] = []
    opening = ""
    for match in re.finditer(r"\S+", "".join(texts)):
        text = match[0]
        spoken = sorted({owners[match.start() + at] for at, character in enumerate(text) if character.isalnum()})
        if spoken:
            drafts.append(Draft(opening + text, tuple(pieces[index] for index in spoken)))
            opening = ""
        elif text[0] in OPENING_MARKS:
            opening += text
        elif drafts and text[0] not in DASHES:
            drafts[-1] = drafts[-1]._replace(text=drafts[-1].text + text)
        elif drafts and " " not in drafts[-1].text:
            drafts[-1] = drafts[-1]._replace(text=drafts[-1].text + " —")
    return drafts


def _longest_ms(text: str) -> int:
    return BASE_MS + LETTER_MS * sum(map(str.isalpha, text)) + DIGIT_MS * sum(map(str.isdigit, text))
