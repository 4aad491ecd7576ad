"""What the grammar needs to know of a language."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple


class Form(Enum):
    """Case, gender and number, only as far as a rule tells them apart."""

    DIRECT = auto()  # a cardinal in the nominative, or in an accusative like it
    OBLIQUE = auto()
    MASCULINE = auto()
    DAY = auto()  # neuter, or a masculine like it: an ordinal that can be a day of the month
    FEMININE = auto()
    HOUR = auto()  # feminine, where the language tells the time with it
    PLURAL = auto()
    COUNTED = auto()  # the genitive plural, which may be counted by the cardinal before it


class Language(NamedTuple):
    """A list is words with spaces between them. In it, `рок/у/ом` stands for `року роком`."""

    code: str
    cardinals: Mapping[int, str]  # direct forms | oblique forms
    scales: Mapping[int, str]  # direct singular | oblique singular | plural
    short_scales: Mapping[int, str]  # as they are abbreviated
    ordinals: Mapping[int, str]  # stems
    endings: Mapping[Form, str]  # of ordinals and of compound adjectives
    collectives: Mapping[int, str]
    homonyms: Mapping[str, str]  # a cardinal that is also another word, and a pattern for a next word that proves it
    false_friends: str  # the other language's ordinals that are ordinary words in this one
    never_numerals: str
    idioms: str  # pairs of words, with commas between them

    stems: Mapping[int, str]  # that start a compound, besides the oblique cardinals
    tails: str  # stems of the adjectives that end one
    scale_tails: Mapping[int, str]
    percent_tails: str
    noun_tails: str  # and the nouns
    kept_compounds: str  # beginnings of words that have a sense of their own

    wholes: str
    fraction_nouns: str  # after "a tenth"
    commas: str
    points: str
    halves: str  # the last word of "and a half"
    vague: str  # what may stand for a number before a scale word
    percents: str
    points_of_percent: str
    shares: str  # genitive singulars, which only a fraction takes
    counted: str  # nouns that often follow a number
    counted_endings: str
    units: str  # measures and currencies, which may follow a decimal
    degrees: str
    number_signs: str
    labels: str  # what names a version or a part of a document

    months: str  # as in a date
    month_names: Sequence[str]  # the forms of each, from January
    years: str
    short_years: str
    periods: str  # what comes before a year or a decade, besides a preposition
    hours: str  # after an ordinal
    oclock: str  # after a cardinal
    minutes: str
    dayparts: str
    at: str  # before an hour, and nothing else
    clock_prepositions: str  # before a cardinal hour
    within: str  # those of them that never come before a date
    hour_parts: str  # "half" and "a quarter"
    past: str  # between minutes and the hour that they are counted to or from
    short_of: str

    prepositions: str
    out_of: str
    between: str
    conjunctions: str  # "and"
    links: str  # what else stands between the ends of a range
    date_links: str  # and only between dates
    plus: str
    telephones: str  # layouts, with # for any digit
