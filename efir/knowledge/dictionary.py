"""The Ukrainian and Russian dictionaries. Nothing else in Efir knows that they are pymorphy3's."""

import re
from functools import cache, lru_cache
from threading import Lock
from typing import Any

LANGUAGES = ("uk", "ru")
LONGEST_WORD = 40
PEOPLE = frozenset({"Name", "Surn", "Patr"})
_NAMES = PEOPLE | {"Geox", "Orgn", "Trad", "Abbr"}
_SLIPS = {"Dist", "Erro"}
_loading = Lock()


@lru_cache(maxsize=200_000)
def is_word(word: str, language: str) -> bool:
    """For a word in lower case, with the ASCII apostrophe. Names count."""
    return language in LANGUAGES and bool(_analyzer(language).word_is_known(word))


@lru_cache(maxsize=50_000)
def is_correct(word: str, language: str) -> bool:
    """The dictionaries also list common misspellings, such as обєкт."""
    return any(not parse.tag.grammemes & _SLIPS for parse in _parses(word, language))


@lru_cache(maxsize=50_000)
def homophone(word: str, language: str) -> str | None:
    """For a word that the dictionary lacks, its one word that differs by a doubled consonant, which no ear can tell."""
    consonants = [match.start() for match in re.finditer("(?<=.)[бвгґджзклмнпрстфхцчш]", word[:LONGEST_WORD])]
    others = {word[:at] + (word[at + 1 :] if word[at] == word[at - 1] else word[at] + word[at:]) for at in consonants}
    found = [] if is_word(word, language) else [other for other in others if is_correct(other, language)]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=200_000)
def begins_word(prefix: str, language: str) -> bool:
    return next(_analyzer(language).dictionary.words.iterkeys(prefix), None) is not None


@lru_cache(maxsize=50_000)
def is_name(word: str, language: str, kinds: frozenset[str] = _NAMES) -> bool:
    """Whether the dictionary has the word only as a name. The Ukrainian one marks people, and not places."""
    tags = [parse.tag.grammemes for parse in _parses(word, language)]
    # Кличко is also how one would call out to a кличка, which nobody does.
    return any(tag & kinds for tag in tags) and all(tag & kinds or {"voct", "inan"} <= tag for tag in tags)


def is_verb(word: str, language: str) -> bool:
    """Whether the word can only be a verb."""
    parses = _parses(word, language)
    return bool(parses) and all(parse.tag.POS in ("VERB", "INFN") for parse in parses)


def headwords(word: str, language: str) -> list[str]:
    """Every word that this may be a form of; none if the dictionary lacks it."""
    return [parse.normal_form for parse in _parses(word, language)]


def lexeme(word: str, language: str) -> set[str]:
    """Every form that the dictionary has. Київ is also a form of кий, so a headword stands only for itself."""
    parses = _parses(word, language)
    own = [parse for parse in parses if parse.normal_form == word or "nomn" in parse.tag.grammemes]
    return {form.word for parse in own or parses for form in parse.lexeme}


def kindred_forms(word: str, language: str) -> set[str]:
    """Every form of every word that this may be a form of: Кличка is a nickname, and also a case of Кличко.

    Only a headword that looks like another's genitive plural, as Київ does for кий, is not read as that.
    """
    parses = _parses(word, language)
    if any(parse.normal_form == word for parse in parses):
        parses = [parse for parse in parses if parse.normal_form == word or not {"plur", "gent"} <= parse.tag.grammemes]
    return {form.word for parse in parses for form in parse.lexeme}


def may_be_person(word: str, language: str) -> bool:
    return any(parse.tag.grammemes & PEOPLE for parse in _parses(word, language))


def _parses(word: str, language: str) -> list[Any]:
    """None for a word that the dictionary lacks, where pymorphy3 would guess."""
    return list(_analyzer(language).parse(word)) if is_word(word, language) else []


def _analyzer(language: str) -> Any:
    with _loading:
        return _loaded(language)


@cache
def _loaded(language: str) -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(lang=language)
