"""Spelled-out abbreviations as letters: бі-бі-сі is BBC, and ес бе у is СБУ."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from efir.postprocessor import abbreviation_lists as lists
from efir.postprocessor.numbers.tokens import Rewrite, Tokens

LONGEST = 6  # letters; a longer run is someone spelling a word or saying the alphabet
SHORTEST_SAFE = 3  # two names in a row may be chance

_NAMES = {letter: names.split() for letter, names in (lists.CYRILLIC_NAMES | lists.LATIN_NAMES).items()}
_ALPHABETS = [
    {name: letter for letter in letters for name in _NAMES[letter]}
    for letters in (lists.CYRILLIC_NAMES, lists.LATIN_NAMES)
]
_ALL_NAMES = {name for alphabet in _ALPHABETS for name in alphabet}
_TELLING = _ALL_NAMES - set(lists.ORDINARY.split())
_KNOWN = set(lists.KNOWN.split())
ONE_WORD = {
    "".join(names): letters
    for letters in lists.RUN_TOGETHER.split()
    for names in product(*(_NAMES[letter] for letter in letters))
} | {spelling: letters for spelling, letters in lists.SPELLINGS.items() if "-" not in spelling}
_FIRST_WORDS = _ALL_NAMES | set(ONE_WORD)


def written_abbreviations(tokens: Tokens) -> Iterator[Rewrite]:
    stop = 0
    for start in [index for index, key in enumerate(tokens.keys) if key in _FIRST_WORDS]:
        if start >= stop and (found := _hyphenated(tokens, start) or _spaced(tokens, start)):
            yield found
            stop = found.stop


def _hyphenated(tokens: Tokens, start: int) -> Rewrite | None:
    """One word, which may go on with another: ес-ем-ес-повідомлення."""
    if letters := ONE_WORD.get(tokens.keys[start]):
        return Rewrite(start, start + 1, letters)
    if not tokens.is_hyphenated(start + 1) or (tokens.is_hyphenated(start) and tokens.keys[start - 1] in _ALL_NAMES):
        return None
    stop = start + 1
    while stop - start <= LONGEST and tokens.is_hyphenated(stop) and tokens.keys[stop] in _ALL_NAMES:
        stop += 1
    names = tokens.keys[start:stop]
    telling = _TELLING.intersection(names)
    letters = lists.SPELLINGS.get("-".join(names))
    if telling or len(names) >= SHORTEST_SAFE:
        letters = letters or _known(names)
    if len(telling) > 1 and not tokens.is_hyphenated(start) and not tokens.is_hyphenated(stop):
        letters = letters or _unknown(names)
    return Rewrite(start, stop, letters) if letters else None


def _spaced(tokens: Tokens, start: int) -> Rewrite | None:
    """The longest known abbreviation that leaves no telling name beside it, or else a run of telling names."""
    if tokens.is_hyphenated(start) or tokens.before(start) in _TELLING:
        return None
    end = start + 1
    while end - start <= LONGEST and tokens.joins(end) and tokens.keys[end] in _ALL_NAMES:
        end += 1
    for stop in range(end, start + 1, -1):
        names = tokens.keys[start:stop]
        if tokens.is_hyphenated(stop) or (stop < end and tokens.keys[stop] in _TELLING) or _TELLING.isdisjoint(names):
            continue
        letters, is_unmistakable = lists.SPELLINGS.get("-".join(names)), _TELLING.issuperset(names)
        if is_unmistakable or len(names) >= SHORTEST_SAFE:
            letters = letters or _known(names)
        if letters := letters or (_unknown(names) if is_unmistakable else None):
            return Rewrite(start, stop, letters)
    return None


def _readings(names: Sequence[str]) -> list[str]:
    return ["".join(map(each.__getitem__, names)) for each in _ALPHABETS if all(name in each for name in names)]


def _known(names: Sequence[str]) -> str | None:
    return next((letters for letters in _readings(names) if letters in _KNOWN), None)


def _unknown(names: Sequence[str]) -> str | None:
    """Only if the names show the alphabet, and are neither one syllable over and over nor a drawn-out word."""
    if any(earlier.endswith(later) for earlier, later in pairwise(names) if len(later) == 1):  # фе-е-ен
        return None
    readings = _readings(names)
    fits = SHORTEST_SAFE <= len(names) <= LONGEST and len(readings) == 1 and 2 * len(set(names)) > len(names)
    return ONE_WORD.get(readings[0].lower(), readings[0]) if fits else None
