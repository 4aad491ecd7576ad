"""The language of each word, from its spelling and its neighbours'."""

import re
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from efir import data
from efir.postprocessor.spelling import CYRILLIC, UNKNOWN, repaired, spoken_form
from efir.settings import LANGUAGES, MAIN_LANGUAGES
from efir.transcript import UNDETERMINED, main_language

BUCKETS = 2**17
# In natural logarithms of odds:
WORD_LIMIT = 5.0  # one word, perhaps misheard, cannot pay for a switch and the switch back
SWITCH_IN_SENTENCE, SWITCH_BETWEEN_SENTENCES = 6.0, 3.0
EXPECTATION = 1.5  # for the expected language; it settles only words that both languages share

FOREIGN_WORDS = 4  # with fewer, a general identifier guesses
ENGLISH_SHARE = 0.2  # of words on the list below; English speech has about twice that
_ENGLISH = frozenset(
    """the and of that you it this for was with have but they not what be are at there or from can about would he she
    his her had my your our their were been will just like yeah it's don't that's i'm we one all which think know how
    when who if some very""".split()
)
_BULGARIAN_OR_GREEK = re.compile(r"ъ(?![еёюя])|[α-ω]")


def buckets(word: str) -> list[int]:
    """The word's runs of one to five letters, and the word itself, hashed."""
    marked = f"<{word.replace('ё', 'е')}>"
    grams = {marked[start : start + size] for size in range(1, 6) for start in range(len(marked) - size + 1)}
    return [zlib.crc32(gram.encode()) % BUCKETS for gram in sorted(grams | {marked})]


@cache
def _weights() -> NDArray[np.float16]:
    weights: NDArray[np.float16] = np.load(data.FOLDER / "language.npy")  # from training/language.py
    return weights


@lru_cache(maxsize=100_000)
def ukrainian_odds(text: str) -> float:
    """The logarithm of the odds of Ukrainian against Russian; 0 for a word without Cyrillic letters."""
    if not CYRILLIC.search(text):
        return 0.0
    odds = float(_weights()[buckets(spoken_form(text.replace(UNKNOWN, "")))].sum(dtype=np.float32))
    return max(-WORD_LIMIT, min(WORD_LIMIT, odds))


def word_languages(texts: Sequence[str], expected: str | None) -> list[str]:
    """For the words of one turn. Latin letters mean English, unless the whole turn is in another language."""
    if foreign := _foreign_language([spoken_form(text) for text in texts], expected):
        return [foreign] * len(texts)
    languages: list[str] = []
    for text, cyrillic_language in zip(texts, _ukrainian_or_russian(texts, expected), strict=True):
        if CYRILLIC.search(text):
            languages.append(cyrillic_language)
        else:
            languages.append("en" if any(map(str.isalpha, repaired(text, cyrillic_language))) else UNDETERMINED)
    around = main_language(languages)
    around = expected or "uk" if around == UNDETERMINED else around
    for index, language in enumerate(languages):  # a number is in the language of the word before it
        languages[index] = around = around if language == UNDETERMINED else language
    return languages


def _ukrainian_or_russian(texts: Sequence[str], expected: str | None) -> list[str]:
    """The best path through two states. `lead` is how far the best Ukrainian path is ahead of the best Russian."""
    lead = -EXPECTATION if expected == "ru" else EXPECTATION if expected == "uk" else EXPECTATION / 3
    steps = []
    for text in texts:
        lead += ukrainian_odds(text)
        cost = SWITCH_BETWEEN_SENTENCES if text[-1] in ".?!" else SWITCH_IN_SENTENCE
        steps.append((lead, cost))
        lead = max(-cost, min(cost, lead))
    is_ukrainian, path = lead >= 0, []
    for lead, cost in reversed(steps):
        is_ukrainian = lead >= -cost if is_ukrainian else lead > cost
        path.append("uk" if is_ukrainian else "ru")
    return path[::-1]


def _foreign_language(words: Sequence[str], expected: str | None) -> str | None:
    """A language other than Ukrainian, Russian or English, if the turn is in one."""
    latin = [word for word in words if re.match("[a-zà-ž]", word)]
    is_latin = 2 * len(latin) > len(words)
    if is_latin and sum(word in _ENGLISH for word in latin) >= ENGLISH_SHARE * len(latin):
        return None
    if len(words) < FOREIGN_WORDS:
        return expected if is_latin and expected not in ("uk", "ru", "bg", "el", "en") else None
    if not (is_latin or expected == "bg" or _BULGARIAN_OR_GREEK.search(" ".join(words))):
        return None
    import py3langid  # its model takes a second to load

    language = next(str(code) for code, _ in py3langid.rank(" ".join(words)) if code in LANGUAGES)
    return None if language in MAIN_LANGUAGES else language
