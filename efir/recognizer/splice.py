"""One speaker's turns laid end to end, so that a short one takes its language and its sense from the rest."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from efir.transcript import Span, Word


class Splice:
    """`lengths_ms` are the turns' lengths as the recognizer took them, after a lead-in that is not the speaker's."""

    def __init__(self, turns: Sequence[Span], lengths_ms: Iterable[int], lead_in_ms: int = 0) -> None:
        self._turns = turns
        *self._starts_ms, end_ms = accumulate(lengths_ms, initial=lead_in_ms)
        self.span = Span(0, end_ms)

    def restored(self, words: Iterable[Word]) -> list[Word]:
        """The words in the chunk's time, each whole in the turn under its middle."""
        placed = ((word, bisect_right(self._starts_ms, word.middle_ms) - 1) for word in words)
        restored = [
            word.within(Span(self._starts_ms[index], self.span.end_ms))
            .shifted(self._turns[index].start_ms - self._starts_ms[index])
            .within(self._turns[index])
            for word, index in placed
            if index >= 0
        ]
        if restored:
            restored[0] = replace(restored[0], cues=restored[0].cues._replace(is_first=True))
            restored[-1] = replace(restored[-1], cues=restored[-1].cues._replace(is_last=True))
        return restored
