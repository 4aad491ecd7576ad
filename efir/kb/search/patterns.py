"""Expands a query's terms into the runs of tokens that count as a mention."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from efir.kb.search import numbers
from efir.kb.search.namesakes import namesakes
from efir.kb.search.passages import HEAD_TOKENS
from efir.kb.search.syntax import Query, Term
from efir.kb.search.tokens import token
from efir.knowledge.dictionary import LONGEST_WORD, is_word
from efir.knowledge.inflection import other_forms

MOST_WORDINGS = 40  # of one term; enough for every mix of digits and words in a full date
_APOSTROPHE_PLACE = re.compile("(?<=[бпвмфрзд])(?=[яюєї])")


class Slot(NamedTuple):
    """What may stand in one place of a phrase."""

    tokens: frozenset[str]
    prefix: str = ""

    def admits(self, token: str) -> bool:
        return token.startswith(self.prefix) if self.prefix else token in self.tokens


class Pattern(NamedTuple):
    slots: tuple[Slot, ...]
    is_typed: bool = False  # the very forms of the query
    takes_whole: bool = False  # a spoken form matches only whole, or 20 would find 25 by its first word

    @property
    def head(self) -> Pattern:
        return Pattern(self.slots[:HEAD_TOKENS], self.is_typed)


class Patterns(NamedTuple):
    wanted: list[list[Pattern]]  # one of each list must match; each match of the first list is a mention
    unwanted: list[Pattern]

    def as_typed(self) -> Patterns:
        return self._replace(wanted=[[pattern for pattern in self.wanted[0] if pattern.is_typed], *self.wanted[1:]])


def widest(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Without the typed forms where another pattern includes them, for a test that only narrows the search."""
    inflected = [pattern for pattern in patterns if not pattern.is_typed]
    return [one for one in patterns if not (one.is_typed and any(_includes(other, one) for other in inflected))]


def _includes(wide: Pattern, narrow: Pattern) -> bool:
    pairs = zip(wide.slots, narrow.slots, strict=False)
    return len(wide.slots) == len(narrow.slots) and all(a.tokens >= b.tokens and a.prefix == b.prefix for a, b in pairs)


def expand(query: Query, *, exact: bool = False) -> Patterns:
    def of_all(terms: Sequence[Term]) -> list[Pattern]:
        return [pattern for term in terms for pattern in _patterns(term.words, exact)]

    return Patterns([of_all(terms) for terms in query.wanted], of_all(query.unwanted))


def _patterns(words: Sequence[str], exact: bool) -> Iterator[Pattern]:
    typed = tuple(map(_typed, words))
    yield Pattern(typed, is_typed=True)
    for parts in () if exact else islice(product(*_choices(words)), MOST_WORDINGS):
        if (slots := tuple(chain.from_iterable(part.slots for part in parts))) != typed:
            yield Pattern(slots, takes_whole=any(part.takes_whole for part in parts))


def _choices(words: Sequence[str]) -> Iterator[list[Pattern]]:
    """For each word or number in turn, the ways to write it."""
    is_alone = len(words) == 1
    while words:
        number = numbers.leading_number(words)
        # Alone, друга is as often a friend as a second.
        if number and is_alone and number[0] < 10 and not (words[0].isdecimal() or numbers.is_cardinal(words[0])):
            number = None
        value, size = number or (0, 1)
        choices = [Pattern(tuple(map(_inflected, words[:size])))]
        if number:
            digits = list(numbers.in_digits(value))
            with_ending = (*digits[0], numbers.ORDINAL_ENDINGS)
            if size == 1 and words[0].isdecimal() and not numbers.ORDINAL_ENDINGS.isdisjoint(words[1:2]):
                size, choices, digits = 2, [], [with_ending]
            elif words[size:]:
                digits.append(with_ending)
            spelled = numbers.in_words(value, or_ordinal=value >= 10 or not is_alone)
            choices += [Pattern(tuple(map(Slot, wording))) for wording in digits]
            choices.append(Pattern(tuple(map(Slot, spelled)), takes_whole=True))
        yield list(dict.fromkeys(choices))
        words = words[size:]


def _typed(word: str) -> Slot:
    return Slot(frozenset(), token(word[:-1])) if word.endswith("*") else Slot(frozenset([token(word)]))


def _inflected(word: str) -> Slot:
    if len(word) > LONGEST_WORD or not re.fullmatch("[а-ґ']+", word):
        return _typed(word)
    # The dictionary has м'ясо, and not мясо.
    mended = [f"{word[: gap.start()]}'{word[gap.start() :]}" for gap in _APOSTROPHE_PLACE.finditer(word)]
    known = [word, *(spelling for spelling in mended if is_word(spelling, "uk"))]
    forms = {token(form) for spelling in known for form in other_forms(spelling) if "-" not in form}
    return Slot(namesakes(word) | forms)
