"""Finds a user's terms among heard words: those that a word may have been, and those that it surely is."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Postfix

from efir.folding import folded_words
from efir.knowledge import Term
from efir.knowledge.dictionary import headwords, is_name, is_word
from efir.knowledge.inflection import SHORTEST_DECLINED, forms, is_foreign, languages_of, respelled
from efir.knowledge.ngrams import shipped
from efir.knowledge.sounds import consonant_key, in_cyrillic, loose_key, sound_key

ORDINARY_CHANCE = 3e-7  # a rarer word is less likely than a term that sounds the same
SHORTEST_NAME = 4  # letters, for one name of a phrase to count alone
SHORTEST_CONSONANT_KEY = 6
LEAST_LIKENESS = 65  # percent
CROWDED_LIKENESS = 3  # more for each unit of crowding, since more terms are alike by chance
MOST_CANDIDATES = 3
PROGRAMME_READINGS = 100
SURE_LIKENESS = 80

_ALTERNATIONS = [("к$", "с"), ("(?<=.)і(?=.$)", "о"), ("(?<=..)[іо](?=.$)", "")]


class Reading(NamedTuple):
    """One way to hear a term."""

    written: str
    words: tuple[str, ...]  # folded
    is_given: bool = False  # by the user, as what the term sounds like
    is_guessed: bool = False  # from Latin letters

    @property
    def key(self) -> Callable[[str], str]:
        return consonant_key if self.is_guessed else sound_key

    def forms(self, language: str) -> list[tuple[str, ...]]:
        """Of each word. There are none in a language that the term is not of."""
        if self.is_given or self.is_guessed or self.written.isascii():
            return [forms(word, language) for word in self.words]
        is_own = language in languages_of(self.words) and not any(is_foreign(word, language) for word in self.words)
        return [forms(word, language) for word in self.words] if is_own else []


class Match(NamedTuple):
    length: int  # of the heard words
    text: str


class Lexicon:
    def __init__(self, terms: Iterable[Term | str]) -> None:
        self._readings = list(dict.fromkeys(reading for term in terms for reading in _readings(term)))
        # The more terms there are beyond one programme's worth, the less likely each is.
        self.crowding = math.log(max(len(self._readings) / PROGRAMME_READINGS, 1))

    def __len__(self) -> int:
        return len(self._readings)

    @cached_property
    def _loose_keys(self) -> list[str]:
        return ["".join(map(loose_key, reading.words)) for reading in self._readings]

    @cached_property
    def _by_stem(self) -> dict[str, list[Reading]]:
        """Inflecting every term would take seconds, so only those whose stem is heard are inflected."""
        stems = defaultdict(list)
        for reading in self._readings:
            for stem in _stems(reading):
                stems[stem].append(reading)
        return stems

    def candidates(self, heard: Sequence[str]) -> list[list[Reading]]:
        """For each text, the readings that sound most like it."""
        keys = [loose_key(text) for text in heard]
        least = LEAST_LIKENESS + CROWDED_LIKENESS * self.crowding
        likeness = process.cdist(keys, self._loose_keys, scorer=fuzz.ratio, score_cutoff=least, dtype=np.uint8)
        found = [(row, np.flatnonzero(row)) for row in likeness]
        return [
            [self._readings[place] for place in places[np.argsort(row[places], kind="stable")[-MOST_CANDIDATES:]]]
            for row, places in found
        ]

    def match(self, heard: Sequence[str], language: str) -> Match | None:
        """The longest term that the folded words begin with, as it is written in that form."""
        keys = [
            key(text.replace(" ", "")) for key in (loose_key, consonant_key) for text in (heard[0], "".join(heard[:3]))
        ]
        stems = {key[:length] for key in keys for length in range(1, len(key) + 1)}
        is_plain = all(is_ordinary(word, language) for word in heard[:2])
        found = [
            (
                count,
                reading.is_given,
                fuzz.ratio(" ".join(said), " ".join(heard[:count])),
                _written(reading, said, language),
            )
            for stem in stems & self._by_stem.keys()
            for reading in self._by_stem[stem]
            if not is_plain or _may_be_ordinary(reading, heard[0])
            for count, said in _hearings(reading, heard, language)
            if _is_meant(reading, said, " ".join(heard[:count]).split(), language)
        ]
        return Match(*max(found)[::3]) if found else None


@lru_cache(maxsize=50_000)
def is_ordinary(word: str, language: str) -> bool:
    """Whether a word has a use of its own, apart from any name. English words are all taken to have one."""
    if word.isascii():
        return True
    is_listed = is_word(word, language) and not is_name(word, language)
    return is_listed and shipped(language).chance(word) > ORDINARY_CHANCE


def _readings(term: Term | str) -> Iterator[Reading]:
    term = Term(term) if isinstance(term, str) else term
    words = tuple(folded_words(term.text))
    yield Reading(term.text, words)
    for sound in term.sounds_like:
        yield Reading(term.text, tuple(folded_words(sound)), is_given=True)
        if words[-1].isdigit() and len(said := folded_words(sound)) > 1:  # the recognizer may write еф 16
            yield Reading(term.text, (*said[: max(len(words) - 1, 1)], words[-1]), is_given=True)
    if term.text.isascii():
        guess = tuple(map(in_cyrillic, words))
        if guess != words and (len(consonant_key("".join(guess))) >= SHORTEST_CONSONANT_KEY or words[-1].isdigit()):
            yield Reading(term.text, guess, is_guessed=True)
    elif len(names := term.text.split()) > 1:
        for name in names:
            if name[0].isupper() and name[-1].isalpha() and len(name) >= SHORTEST_NAME and not name.isascii():
                yield Reading(name, tuple(folded_words(name)))


def _stems(reading: Reading) -> set[str]:
    """The keys with which the first word's forms begin: Ольга, Ользі; Львів, Львова; Кравець, Кравця."""
    word = reading.words[0]
    key = consonant_key(word) if reading.is_guessed else loose_key(word)
    if word.isascii() or len(word) < SHORTEST_DECLINED:
        return {key}
    stem = key.rstrip("аіо") or key
    return {stem, *(re.sub(end, other, stem) for end, other in _ALTERNATIONS)}


def _may_be_ordinary(reading: Reading, first_word: str) -> bool:
    """Whether ordinary words that begin so could be the term. Most cannot, and it need not be inflected for them."""
    is_eligible = reading.is_given or len(reading.words) > 1 or reading.written.isascii()
    return is_eligible and reading.words[0][:2] == first_word[:2]


def _hearings(reading: Reading, heard: Sequence[str], language: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The reading's forms that sound like the first few heard words, wherever the spaces fall."""
    key = reading.key
    ends = _ends(tuple(heard[: len(reading.words) + 2]), key)
    whole = max(ends, key=len)
    begun: list[tuple[str, ...]] = [()]
    for options in reading.forms(language) or [()]:
        begun = [
            (*said, form) for said in begun for form in options if whole.startswith(key("".join(said) + form)[:-1])
        ]
    return ((ends[found], said) for said in begun if (found := key("".join(said))) in ends)


@lru_cache(maxsize=64)
def _ends(heard: tuple[str, ...], key: Callable[[str], str]) -> dict[str, int]:
    """The key of each run of the words from the first, and its length."""
    return {key("".join(heard[:count]).replace(" ", "")): count for count in range(len(heard), 0, -1)}


def _is_meant(reading: Reading, said: tuple[str, ...], heard: list[str], language: str) -> bool:
    """Ordinary words give way only to what is spelled just as they are, and one alone only if the user said so."""
    unusual = [word for word in heard if not is_ordinary(word, language)]
    if reading.is_guessed:
        is_close = fuzz.ratio(loose_key("".join(said)), loose_key("".join(heard))) >= SURE_LIKENESS
        has_digits = any(map(str.isdigit, said))
        return has_digits or any(is_close or not is_word(word, language) for word in unusual)
    if unusual and list(said) != heard:
        # Жанна sounds like a form of Жан, and Філатов і like one of Філатов.
        is_inflected, has_more = said != reading.words, len(heard) > len(said)
        return not is_inflected or not (
            all(is_word(word, language) for word in heard) or (has_more and len(heard[-1]) <= 2)
        )
    # Фейсбуці can only be a form of фейсбук, but телеграму is also one of телеграма.
    is_told = reading.is_given and (said == reading.words or set(headwords(said[0], language)) <= {reading.words[0]})
    return list(said) == heard and (len(heard) > 1 or bool(unusual) or is_told or _has_own_shape(reading.written))


def _has_own_shape(written: str) -> bool:
    """As iPhone and YouTube have, unlike Apple, US and Надія."""
    return written.isascii() and written[1:] not in (written[1:].lower(), written[1:].upper()[:2])


def _written(reading: Reading, said: tuple[str, ...], language: str) -> str:
    words = folded_words(reading.written)
    if reading.is_guessed or said == reading.words:
        return reading.written
    if reading.is_given:  # each word takes the ending that was heard, if it has such a form
        pairs = list(zip(said, reading.words, strict=True))[-len(words) :]
        pairs = [("", "")] * (len(words) - len(pairs)) + pairs
        said = tuple(
            word if form == base else max(forms(word, language), key=partial(Postfix.similarity, form))
            for word, (form, base) in zip(words, pairs, strict=True)
        )
    return respelled(reading.written, said)
