"""The words of both languages in one table: speakers mix them, even inside a number."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.ru import RUSSIAN
from efir.postprocessor.numbers.tokens import folded
from efir.postprocessor.numbers.uk import UKRAINIAN

LANGUAGES = (RUSSIAN, UKRAINIAN)  # where they read a word differently, the last wins
PLURALS = (Form.PLURAL, Form.COUNTED)


class Kind(Enum):
    CARDINAL = auto()
    SCALE = auto()  # thousand, million and so on
    ORDINAL = auto()
    COMPOUND = auto()
    COLLECTIVE = auto()
    FIGURE = auto()  # digits that are more than an integer: 2,5 or 5:30 or 007


class Numeral(NamedTuple):
    value: int
    kind: Kind
    form: Form = Form.DIRECT
    tail: str = ""  # of a compound; alone, a tail has the value 0
    is_written: bool = False


def _expanded(words: str) -> Iterator[str]:
    for word in folded(words).split():
        stem, *endings = word.split("/")
        yield from (stem + ending for ending in endings or [""])


def _words(field: str) -> frozenset[str]:
    return frozenset(word for language in LANGUAGES for word in _expanded(getattr(language, field)))


def _adjectives(field: str) -> Iterator[tuple[str, int, Form]]:
    """Each stem with each ending, hard or soft: a form that does not exist is never met."""
    for language in LANGUAGES:
        listed = getattr(language, field)
        endings = [(ending, form) for form, each in language.endings.items() for ending in each.split()]
        for value, stems in [(0, listed)] if isinstance(listed, str) else listed.items():
            yield from ((stem + ending, value, form) for stem in _expanded(stems) for ending, form in endings)


def _declined(field: str, kind: Kind) -> dict[str, Numeral]:
    return {
        word: Numeral(value, kind, form)
        for language in LANGUAGES
        for value, paradigm in getattr(language, field).items()
        for form, words in zip((Form.DIRECT, Form.OBLIQUE, Form.PLURAL), paradigm.split("|"), strict=False)
        for word in _expanded(words)
    }


WHOLES, FRACTION_NOUNS, HALVES, VAGUE = map(_words, ["wholes", "fraction_nouns", "halves", "vague"])
COMMAS, POINTS = map(_words, ["commas", "points"])
PERCENTS, NUMBER_SIGNS = _words("percents") | {"%"}, _words("number_signs") | {"№"}
POINTS_OF_PERCENT, SHARES, COUNTED, PLUS = map(_words, ["points_of_percent", "shares", "counted", "plus"])
MONTHS, YEARS, PERIODS = map(_words, ["months", "years", "periods"])
HOURS, OCLOCK, MINUTES, DAYPARTS = map(_words, ["hours", "oclock", "minutes", "dayparts"])
AT, CLOCK_PREPOSITIONS = map(_words, ["at", "clock_prepositions"])
HOUR_PARTS, PAST, SHORT_OF = map(_words, ["hour_parts", "past", "short_of"])
PREPOSITIONS, OUT_OF = map(_words, ["prepositions", "out_of"])
CONJUNCTIONS, LINKS, DATE_LINKS = map(_words, ["conjunctions", "links", "date_links"])
UNITS, DEGREES, LABELS = _words("units"), _words("degrees"), _words("labels") | {"№"}
SHORT_YEARS, WITHIN, BETWEEN = map(_words, ["short_years", "within", "between"])
TELEPHONES = sorted(_words("telephones"))
IDIOMS = {tuple(pair.split()) for language in LANGUAGES for pair in folded(language.idioms).split(",")}
FALSE_FRIENDS = {language.code: frozenset(_expanded(language.false_friends)) for language in LANGUAGES}

SCALES = _declined("scales", Kind.SCALE)
ORDINALS = {word: Numeral(value, Kind.ORDINAL, form) for word, value, form in _adjectives("ordinals")}
SCALE_TAILS = {word: value for word, value, _ in _adjectives("scale_tails")}
PERCENT_TAILS = {word for word, _, _ in _adjectives("percent_tails")}
HOMONYMS = {
    folded(word): re.compile("|".join(each.homonyms[word] for each in LANGUAGES if word in each.homonyms))
    for language in LANGUAGES
    for word in language.homonyms
}

SHORT_SCALES = _declined("short_scales", Kind.SCALE)
_MONTH_NUMBERS = {
    word: month
    for language in LANGUAGES
    for month, forms in enumerate(language.month_names, 1)
    for word in _expanded(forms)
}
_CARDINALS = _declined("cardinals", Kind.CARDINAL)
_NUMERALS = ORDINALS | _declined("collectives", Kind.COLLECTIVE) | SCALES | _CARDINALS
_STEMS = {word: each.value for word, each in _CARDINALS.items() if each.form is Form.OBLIQUE and each.value}
_STEMS |= {word: each.value for word, each in _declined("stems", Kind.CARDINAL).items()}
_STEM_STARTS, _LONGEST_STEM = {stem[:3] for stem in _STEMS}, max(map(len, _STEMS))
_TAILS = {word: form for field in ("tails", "scale_tails", "percent_tails") for word, _, form in _adjectives(field)}
_TAILS |= dict.fromkeys(_words("noun_tails"), Form.DAY)
_NEVER, _KEPT, _COUNTED_ENDINGS = _words("never_numerals"), tuple(_words("kept_compounds")), _words("counted_endings")
_INTEGER = re.compile(r"(0|[1-9][0-9]{0,3})(?:-(\w{1,2}))?")


def ending(ordinal: str) -> str:
    """What follows the hyphen: the last letter, with the one before it if that is a consonant."""
    return ordinal[-1:] if ordinal[-2] in "аеєиіїоуыюяь-" else ordinal[-2:]


_WRITTEN_ENDINGS = {ending(word): each.form for word, each in ORDINALS.items()}


def room_after(value: int) -> int:
    """What a numeral must be under to go on with a number that has reached this value: 100 after 300, 10 after 20."""
    if value % 10 or value % 100 == 10 or not value:
        return 0
    return 10 if value % 100 else 100 if value % 1000 else 1000


def is_counted(key: str) -> bool:
    """Whether a number before this word is likely to count it."""
    return key in COUNTED or key in PERCENTS or key in SCALES or (len(key) > 4 and key[-2:] in _COUNTED_ENDINGS)


@lru_cache(maxsize=100_000)
def numeral(key: str) -> Numeral | None:
    if key[:1].isdigit():
        return _written(key)
    if key in _NEVER or key.startswith(_KEPT):
        return None
    return _NUMERALS.get(key) or _compound(key, 0, 1000)


def value_of(word: str) -> int | None:
    """The value of one word, if in some context it is a cardinal, an ordinal, a collective or a scale word.

    Digits and compounds such as двадцятирічний have none.
    """
    key = folded(word)
    if found := _NUMERALS.get(key) or SHORT_SCALES.get(key):
        return found.value
    found = _compound(key, 0, 1000)  # двохтисячний
    return (found.value or 1) * SCALE_TAILS[found.tail] if found and found.tail in SCALE_TAILS else None


def month_of(word: str) -> int | None:
    """From 1 to 12, for the name of a month in any case."""
    return _MONTH_NUMBERS.get(folded(word))


def _written(key: str) -> Numeral | None:
    if not (integer := _INTEGER.fullmatch(key)):
        return Numeral(0, Kind.FIGURE, is_written=True) if key[-1].isdigit() else None
    if not integer[2]:
        return Numeral(int(key), Kind.CARDINAL, is_written=True)
    form = _WRITTEN_ENDINGS.get(integer[2])
    return form and Numeral(int(integer[1]), Kind.ORDINAL, form, is_written=True)


def _compound(rest: str, value: int, room: int) -> Numeral | None:
    if rest in _TAILS:
        return Numeral(value, Kind.COMPOUND, _TAILS[rest], rest)
    if rest[:3] in _STEM_STARTS:
        for size in range(3, min(len(rest), _LONGEST_STEM + 1)):
            part = _STEMS.get(rest[:size], room)
            if part < room and (found := _compound(rest[size:], value + part, room_after(part))):
                return found
    return None
