"""From scores to labels that make well-formed text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from efir.audio import Floats
from efir.punctuation.labels import SENTENCE_ENDS, Case, Label, Mark, Quote

START = Label(Mark.PERIOD)  # what stands before a text's first word
NEVER = -1e9
_MAY_BE_QUOTED = 0.05  # a word under this is outside any quotation, which leaves few to search


def logarithm(posteriors: Floats) -> Floats:
    return np.log(np.maximum(posteriors, 1e-9))


def best_marks(scores: Floats, closes: bool) -> list[Mark]:
    marks = list(map(Mark, scores.argmax(axis=1).tolist()))
    if closes and marks:
        marks[-1] = max(SENTENCE_ENDS, key=lambda mark: float(scores[-1, mark]))
    return marks


def best_quotes(posteriors: Floats, bias: float, marks: Sequence[Mark], before: Label, closes: bool) -> list[Quote]:
    """The likeliest path on which each quote that opens also closes, within its sentence."""
    quotes = [Quote.OUTSIDE] * len(marks)
    is_open = before.quote in (Quote.FIRST, Quote.INSIDE)
    possible = posteriors[:, Quote.OUTSIDE] < 1 - _MAY_BE_QUOTED
    possible[:1] |= is_open
    edges: NDArray[np.intp] = np.flatnonzero(np.diff(possible, prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2).tolist():
        paths: dict[bool, tuple[float, list[Quote]]] = {is_open and first == 0: (0.0, [])}  # by whether it is open
        for score, mark in zip(logarithm(posteriors[first:stop]).tolist(), marks[first:stop], strict=True):
            (shut, after_shut), (opened, after_opened) = (paths.get(state, (NEVER, [])) for state in (False, True))
            paths = {
                False: max(
                    (shut + score[Quote.OUTSIDE], [*after_shut, Quote.OUTSIDE]),
                    (shut + score[Quote.WHOLE] + bias, [*after_shut, Quote.WHOLE]),
                    (opened + score[Quote.LAST], [*after_opened, Quote.LAST]),
                )
            }
            if mark not in SENTENCE_ENDS:
                paths[True] = max(
                    (shut + score[Quote.FIRST] + bias, [*after_shut, Quote.FIRST]),
                    (opened + score[Quote.INSIDE], [*after_opened, Quote.INSIDE]),
                )
        quotes[first:stop] = (paths[False] if closes or stop < len(marks) else max(paths.values()))[1]
    return quotes


def labelled(marks: Sequence[Mark], cases: Sequence[Case], quotes: Sequence[Quote], before: Label) -> list[Label]:
    """A sentence starts with a capital."""
    return [
        Label(mark, max(case, Case.CAPITAL) if previous in SENTENCE_ENDS else case, quote)
        for previous, mark, case, quote in zip([before.mark, *marks], marks, cases, quotes, strict=False)
    ]
