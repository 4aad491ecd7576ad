"""The pieces that a path through the decoder wrote, with what else it might have written."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from efir.recognizer.parakeet.decoder import Step
from efir.recognizer.parakeet.layout import BLANK

MARKS = {piece: place for place, piece in enumerate((",", ".", "?", "!", ":", "▁-"))}  # in the order of Cues.marks


class Token(NamedTuple):
    piece: int
    frame: int
    frames: int  # the duration that the model gave it
    probability: float
    entropy: float  # of the distribution that it was taken from
    marks: Sequence[float] = ()  # the chance that each of MARKS came instead, at any step since the token before
    capital: float = 0.0  # the share of capitals among the letters that it might have begun with
    step: int = 0  # its place in the path


def to_tokens(path: Sequence[Step], pieces: Sequence[str]) -> list[Token]:
    tokens, marks = [], [0.0] * len(MARKS)
    for index, step in enumerate(path):
        unmarked, entropy, capitals, letters = 1 - sum(marks), 0.0, 0.0, 1e-9
        for piece, chance in step.outlook.chances.items():
            mark, is_letter, is_capital = _traits(pieces[piece])
            if mark is not None:
                marks[mark] += unmarked * chance
            entropy -= chance * math.log(chance)
            letters += chance * is_letter
            capitals += chance * is_capital
        if step.piece != BLANK:
            tokens.append(
                Token(step.piece, step.frame, step.frames, step.probability, entropy, marks, capitals / letters, index)
            )
            marks = [0.0] * len(MARKS)
    return tokens


@cache
def _traits(piece: str) -> tuple[int | None, bool, bool]:
    initial = piece.lstrip("▁")[:1]
    return MARKS.get(piece), initial.isalpha(), initial.isupper()
