"""A number in a query, and the ways in which a transcript may have written it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from efir.kb.search.tokens import token
from efir.postprocessor.numbers import value_of
from efir.postprocessor.numbers.vocabulary import LANGUAGES, ORDINALS, SCALES, SHORT_SCALES, ending, room_after

Wording = tuple[frozenset[str], ...]  # the tokens that may stand in each place

ORDINAL_ENDINGS = frozenset(map(ending, ORDINALS))  # as in 93-тя
_MOST_DIGITS = 12
_SCALES = (10**9, 10**6, 1000)


def continues_number(before: str, word: str) -> bool:
    """As in двадцять п'ять, 25 тисяч and 10 000."""
    if _value(before) is None or (value := _value(word)) is None:
        return False
    if word.isdecimal():
        return before.isdecimal() and len(before) <= 3 == len(word) and word.startswith("0")
    if token(before) in ORDINALS:
        return False
    if value in _SCALES:
        return _value(before) not in _SCALES
    return not before.isdecimal() and 0 < value < room_after(_value(before) or 0)


def leading_number(words: Sequence[str]) -> tuple[int, int] | None:
    """The value of the number that the words start with, and how many of them it takes."""
    if _value(words[0]) is None or (words[0].startswith("0") and words[0] != "0"):
        return None
    total = group = size = 0
    for size, word in enumerate(words, 1):
        value = _value(word) or 0
        if word.isdecimal():
            group = group * 1000 + value
        elif value in _SCALES:
            total, group = total + (group or 1) * value, 0
        else:
            group += value
        if size == len(words) or not continues_number(word, words[size]):
            break
    return total + group, size


def in_digits(value: int) -> Iterator[Wording]:
    """25000, 25 000 and 25 тисяч."""
    yield (frozenset([str(value)]),)
    if value >= 1000:
        yield tuple(frozenset([group]) for group in f"{value:,}".split(","))
    for scale in _SCALES:
        if scale <= value < scale * 1000 and not value % (scale // 10):
            yield frozenset([f"{value / scale:g}"]), _cardinals()[scale]


def in_words(value: int, *, or_ordinal: bool) -> Wording:
    *first, last = _parts(value) or [0]
    ordinals = (word for word, numeral in ORDINALS.items() if or_ordinal and numeral.value == last)
    return *(_cardinals()[part] for part in first), _cardinals()[last].union(ordinals)


def is_cardinal(word: str) -> bool:
    return token(word) in _cardinals().get(_value(word) or 0, ())


def _value(word: str) -> int | None:
    if word.isdecimal():
        return int(word) if len(word) <= _MOST_DIGITS else None
    value = value_of(word)
    return None if value is None or value > _SCALES[0] else value


def _parts(value: int) -> list[int]:
    """The value of each word: 2, 1000, 20, 2."""
    for scale in _SCALES:
        if value >= scale:
            return [*(_parts(value // scale) if value // scale > 1 else []), scale, *_parts(value % scale)]
    hundreds, rest = value - value % 100, value % 100
    return [part for part in (hundreds, *((rest,) if rest < 20 else (rest - rest % 10, rest % 10))) if part]


@cache
def _cardinals() -> dict[int, frozenset[str]]:
    found: dict[int, set[str]] = defaultdict(set)
    for language in LANGUAGES:
        for value, paradigm in language.cardinals.items():
            for stem, *endings in (token(word).split("/") for word in paradigm.replace("|", " ").split()):
                found[value] |= {stem + each for each in endings or [""]}
    for word, numeral in (SCALES | SHORT_SCALES).items():
        found[numeral.value].add(word)
    return {value: frozenset(words) for value, words in found.items()}
