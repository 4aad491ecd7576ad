"""Mends a word that was split, joined or doubled wrongly, where the dictionary leaves one way to read it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from efir.folding import folded_words
from efir.knowledge.dictionary import LANGUAGES, LONGEST_WORD, homophone, is_correct, is_verb
from efir.knowledge.inflection import respelled
from efir.transcript import Word, merged

LONGEST_PAUSE_MS = 250  # inside a word
SHORTEST_PART = 3  # a shorter word after an unknown one may be its ending, but is more often і, а or у
_PLAIN = re.compile(r"[а-яёіїєґ'-]+")


def rejoined(words: Sequence[Word], is_term: Callable[[Word], bool]) -> Iterator[Word]:
    """Only a word that the dictionary lacks is changed, and never a user's term."""
    unknown = [_is_unknown(word) and not is_term(word) for word in words]
    index = 0
    while index < len(words):
        word, pair = words[index], words[index : index + 2]
        if (
            len(pair) == 2
            and any(unknown[index : index + 2])
            and (joined := _joined(word, pair[1], unknown[index + 1]))
        ):
            yield joined
            index += 1
        elif unknown[index] and (found := _parted(word.spoken, word.language)):
            yield from _with_sign(word, *found)
        elif unknown[index] and (other := homophone(word.spoken, word.language)):
            yield replace(word, text=respelled(word.text, folded_words(other)), spoken=other)
        else:
            yield word
        index += 1


def _is_unknown(word: Word) -> bool:
    return (
        word.language in LANGUAGES
        and bool(_PLAIN.fullmatch(word.spoken))
        and not is_correct(word.spoken, word.language)
    )


def _joined(first: Word, second: Word, is_second_unknown: bool) -> Word | None:
    are_apart = not (first.text[-1].isalpha() and second.text[0].islower()) or first.language != second.language
    if are_apart or second.start_ms - first.end_ms > LONGEST_PAUSE_MS:
        return None
    if len(second.spoken) < SHORTEST_PART and not is_second_unknown:
        return None
    signs = [sign for sign in ("", "-", "'") if is_correct(first.spoken + sign + second.spoken, first.language)]
    if len(signs) != 1:
        return None
    joined = merged([first, second], first.text + signs[0] + second.text)
    cues = first.cues._replace(marks=second.cues.marks, is_last=second.cues.is_last)
    return replace(joined, spoken=first.spoken + signs[0] + second.spoken, cues=cues)


@lru_cache(maxsize=10_000)
def _parted(word: str, language: str) -> tuple[int, str] | None:
    """Where the word lacks a hyphen or an apostrophe, or the space that не always has before a verb."""
    places = range(1, len(word) * (len(word) <= LONGEST_WORD))
    found = [(at, sign) for at in places for sign in "-'" if is_correct(word[:at] + sign + word[at:], language)]
    if word.startswith("не") and is_verb(word[2:], language):
        found.append((2, " "))
    return found[0] if len(found) == 1 else None


def _with_sign(word: Word, place: int, sign: str) -> Iterator[Word]:
    at, spoken = word.text.lower().index(word.spoken) + place, word.spoken
    if sign != " ":
        yield replace(word, text=word.text[:at] + sign + word.text[at:], spoken=spoken[:place] + sign + spoken[place:])
        return
    cut_ms = word.start_ms + (word.end_ms - word.start_ms) * place // len(spoken)
    first_cues, second_cues = word.cues._replace(marks=(), is_last=False), word.cues._replace(capital=0, is_first=False)
    word = replace(word, alternatives=())
    yield replace(word, text=word.text[:at], spoken=spoken[:place], end_ms=cut_ms, cues=first_cues)
    yield replace(word, text=word.text[at:], spoken=spoken[place:], start_ms=cut_ms, cues=second_cues)
