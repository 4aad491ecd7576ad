"""What a tagger decides about each word. Dewpoint's classes come first, in its order."""

from enum import IntEnum
from typing import NamedTuple


class Mark(IntEnum):
    """What follows a word."""

    NONE = 0
    COMMA = 1
    PERIOD = 2
    QUESTION = 3
    EXCLAMATION = 4
    COLON = 5
    DASH = 6


class Case(IntEnum):
    LOWER = 0
    CAPITAL = 1
    UPPER = 2


class Quote(IntEnum):
    """A word's place in a quoted name or phrase."""

    OUTSIDE = 0
    FIRST = 1
    INSIDE = 2
    LAST = 3
    WHOLE = 4


SENTENCE_ENDS = (Mark.PERIOD, Mark.QUESTION, Mark.EXCLAMATION)


class Label(NamedTuple):
    mark: Mark = Mark.NONE
    case: Case = Case.LOWER
    quote: Quote = Quote.OUTSIDE
