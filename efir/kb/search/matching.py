"""Finds the mentions in a run of words. The index only says where to look."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, pairwise
from typing import NamedTuple

from efir.kb.search.passages import NEAR_WORDS
from efir.kb.search.patterns import Pattern, Patterns, widest


class Match(NamedTuple):
    first: int  # the word where the first term starts
    words: tuple[int, ...]  # all that matched, in order
    is_typed: bool


class Matcher:
    def __init__(self, patterns: Patterns) -> None:
        self._first, *self._others = map(Finder, patterns.wanted)
        self._unwanted = Finder(patterns.unwanted) if patterns.unwanted else None

    def matches(self, words: Sequence[str], offset: int = 0) -> Iterator[Match]:
        """For words as `Passage.words` gives them, of which the first is the turn's word number `offset`."""
        found = self._first.spans(words)
        if not found:
            return
        others = [finder.spans(words) for finder in self._others]
        unwanted = self._unwanted.spans(words) if self._unwanted else {}
        reached = -1
        for first, (last, is_typed) in found.items():
            # With `"Леся Українка" OR Українка`, the second lies inside the first and is no mention of its own.
            is_inside, reached = last <= reached, max(last, reached)
            if is_inside or _nearest(unwanted, first) is not None:
                continue
            matched = set(range(first, last + 1))
            for spans in others:
                if (start := _nearest(spans, first)) is None:
                    break
                matched.update(range(start, spans[start][0] + 1))
            else:
                yield Match(first + offset, tuple(place + offset for place in sorted(matched)), is_typed)


Spans = dict[int, tuple[int, bool]]  # by the first word, in order: the last word, and whether it is as typed


class Finder:
    """Finds any of several patterns."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._first_tokens = frozenset[str]().union(*(pattern.slots[0].tokens for pattern in patterns))
        self._prefixes = tuple(pattern.slots[0].prefix for pattern in patterns if pattern.slots[0].prefix)
        self._pairs = [
            [(a.tokens, b.tokens) for a, b in pairwise(pattern.head.slots) if a.tokens and b.tokens]
            for pattern in widest(patterns)
        ]
        self._starts = cache(self._starts_in)

    def may_match(self, tokens: str) -> bool:
        """A quick test of `Passage.tokens`: whether a pattern's neighbours are neighbours there."""
        flat = tokens.replace("-", " ").split()
        following = flat[1:]
        for pairs in self._pairs:
            for first, second in pairs:
                if second.isdisjoint(compress(following, map(first.__contains__, flat))):
                    break
            else:
                return True
        return False

    def spans(self, words: Sequence[str]) -> Spans:
        found: Spans = {}
        for first, word in enumerate(words):
            if word in self._first_tokens or not word.isalnum() or (self._prefixes and word.startswith(self._prefixes)):
                for pattern, filled in self._starts(word):
                    if (last := _last_word(pattern, filled, words, first)) is not None:
                        longest, is_typed = found.get(first, (last, False))
                        found[first] = max(last, longest), is_typed or pattern.is_typed
        return found

    def _starts_in(self, word: str) -> list[tuple[Pattern, int]]:
        """The patterns that can start in the word, and how many slots it fills."""
        return [
            (pattern, filled)
            for is_spoken, tokens in _readings(word)
            for start, token in enumerate(tokens)
            if token in self._first_tokens or token.startswith(self._prefixes)
            for pattern in self._patterns
            if not (start and is_spoken and pattern.takes_whole)
            if (filled := _filled(pattern, 0, tokens[start:], is_spoken))
        ]


def _readings(word: str) -> list[tuple[bool, list[str]]]:
    return [(place > 0, reading.split("-")) for place, reading in enumerate(word.split("/")) if reading]


def _filled(pattern: Pattern, filled: int, tokens: Sequence[str], is_spoken: bool) -> int:
    """How many slots are filled after these tokens; 0 if they do not fit."""
    slots = pattern.slots[filled : filled + len(tokens)]
    if is_spoken and pattern.takes_whole and len(slots) < len(tokens):
        return 0
    for slot, token in zip(slots, tokens, strict=False):
        if not slot.admits(token):
            return 0
    return filled + len(slots)


def _last_word(pattern: Pattern, filled: int, words: Sequence[str], place: int) -> int | None:
    """Each further word may be read as written or as spoken, so several counts of filled slots can be open at once."""
    open_counts = {filled}
    while len(pattern.slots) not in open_counts:
        place += 1
        if not open_counts or place == len(words):
            return None
        word = words[place]
        if word.isalnum():  # nearly all are, and this is where a search spends its time
            open_counts = {each + 1 for each in open_counts if pattern.slots[each].admits(word)}
        elif word:
            after = {_filled(pattern, n, tokens, spoken) for n in open_counts for spoken, tokens in _readings(word)}
            open_counts = after - {0} | (open_counts if word.startswith("/") else set())
    return place


def _nearest(spans: Spans, first: int) -> int | None:
    near = (start for start in spans if abs(start - first) <= NEAR_WORDS)
    return min(near, key=lambda start: abs(start - first), default=None)
