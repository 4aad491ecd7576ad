"""Cuts a turn into overlapping passages.

Each word is owned by one passage, and a mention is reported by the passage that owns its first word. The words on
either side are there so that the index and the matcher can see what stands near it.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from efir.kb.search.tokens import tokens
from efir.transcript import Word

OWN_WORDS = 64  # a longer passage repeats fewer words, but holds more chance meetings of a phrase's words
NEAR_WORDS = 15  # about a sentence: how far from a query's first term the others may start
HEAD_TOKENS = 4  # as much of a phrase as the index is asked for
_WORDS_AFTER = NEAR_WORDS + HEAD_TOKENS + 2  # a dash that stands alone takes a word's place but has no token

Readings = list[tuple[str, ...]]  # a word's tokens as written, and then as spoken if that differs


class Passage(NamedTuple):
    own_from: int  # among the turn's words
    # Words as written, with spaces between them and hyphens between a word's tokens. A second line has each spoken
    # form between its neighbours, so that any two tokens that can be read in a row also stand in a row.
    tokens: str
    spoken: dict[str, str]  # by the word's place in the passage

    @property
    def first(self) -> int:
        return max(0, self.own_from - NEAR_WORDS)

    @property
    def own(self) -> range:
        return range(self.own_from, self.own_from + OWN_WORDS)

    def words(self) -> list[str]:
        """Each as written, and after a slash as spoken."""
        words = self.tokens.partition("\n")[0].split(" ")
        for place, spoken in self.spoken.items():
            words[int(place)] += f"/{spoken}"
        return words


def cut(words: Sequence[Word]) -> Iterator[Passage]:
    readings = [_readings(word) for word in words]
    for own_from in range(0, len(words), OWN_WORDS):
        held = readings[max(0, own_from - NEAR_WORDS) : own_from + OWN_WORDS + _WORDS_AFTER]
        written = " ".join("-".join(word[0]) for word in held)
        spoken = {str(place): "-".join(word[1]) for place, word in enumerate(held) if len(word) > 1}
        yield Passage(own_from, f"{written}\n{' '.join(_spoken_in_context(held))}" if spoken else written, spoken)


def rejoined(passages: Sequence[Passage]) -> list[str]:
    """A turn's words, from all its passages in order."""
    return [word for one in passages for word in one.words()[one.own_from - one.first :][:OWN_WORDS]]


def _readings(word: Word) -> Readings:
    written, spoken = tokens(word.text), tokens(word.spoken)
    return [written, spoken] if spoken and spoken != written else [written]


def _spoken_in_context(words: Sequence[Readings]) -> Iterator[str]:
    for place, word in enumerate(words):
        if len(word) > 1:
            for before, after in product(_adjoining(words[:place][::-1]), _adjoining(words[place + 1 :])):
                yield from (*before[-1:], *word[1], *after[:1])


def _adjoining(words: Sequence[Readings]) -> Readings:
    """The readings that can come first, past any words that are written without tokens."""
    found: Readings = []
    for word in words:
        found += filter(None, word)
        if word[0]:
            break
    return found or [()]
