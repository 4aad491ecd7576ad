"""Whether a few words of a script are the words that were heard."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from efir.knowledge.sounds import consonant_key, loose_key, sound_key
from efir.postprocessor.numbers import month_of, value_of

# The likeness from which two words pair. The surer the recognizer is of a word, the less it can have been another.
SURE_LIKENESS, UNSURE_LIKENESS = 0.7, 0.2
CERTAIN = 0.95  # from here only the ending may differ: найменший is very like найбільший
ENDING_LETTERS = 3
_SAME = {"в": "у", "й": "і", "із": "з", "зі": "з", "б": "би", "ж": "же"}  # a reader chooses between them by ear


class Said(NamedTuple):
    key: str  # folded
    confidence: float = 1.0


class Merit(NamedTuple):
    gain: float  # of pairing them, in letters
    likeness: float = 0.0


def merit(script: Sequence[str], heard: Sequence[Said]) -> Merit:
    keys, confidence = [word.key for word in heard], min(word.confidence for word in heard)
    written, said = "".join(script), "".join(keys)
    if _digits(written) or _digits(said):
        return _as_numbers(script, keys)
    is_one = len(script) == len(keys) == 1
    if is_one and (_SAME.get(written, written) == _SAME.get(said, said) or _is_abbreviation(written, said)):
        return Merit(max(len(written), 2), 1)
    first, second = sound_key(written), sound_key(said)
    is_other = Prefix.similarity(first, second) < max(len(first), len(second)) - ENDING_LETTERS * is_one
    if min(len(script), len(keys)) > 1 or (confidence >= CERTAIN and is_other and written.isascii() == said.isascii()):
        return Merit(0)
    key = loose_key if written.isascii() == said.isascii() else consonant_key
    likeness = fuzz.ratio(key(written), key(said)) / 100
    least = UNSURE_LIKENESS + (SURE_LIKENESS - UNSURE_LIKENESS) * confidence**2
    return Merit((likeness - least) / (1 - least) * max(min(len(written), len(said)), 2), likeness)


def _as_numbers(script: Sequence[str], heard: Sequence[str]) -> Merit:
    """They pair only by their values. Letters beside the digits, as in F-16, must be alike too."""
    if (value := _value(script)) and value == _value(heard):
        return Merit(2.0 + len(script) + len(heard), 1)
    written, said = "".join(script), "".join(heard)
    letters = [loose_key(re.sub(r"[\d\W]", "", text)) for text in (written, said)]
    is_same = _digits(written) == _digits(said) and fuzz.ratio(*letters) >= 100 * SURE_LIKENESS - 10
    return Merit(3, 1) if is_same else Merit(0)


def _value(words: Sequence[str]) -> str:
    """The digits that the words come to, without any zero that only pads; nothing if one of them is no number."""
    digits = ""
    for word in words:
        if word[:1].isdigit():
            digits += word if word == "000" else re.sub(r"\b0(?=\d\b)", "", word)
        elif (value := value_of(word)) is not None and value >= 1000 and digits:
            whole, _, fraction = digits.partition(",")
            digits = whole + fraction.ljust(len(str(value)) - 1, "0")
        elif (value := month_of(word) if value is None and len(words) > 2 else value) is not None:
            digits += str(value)
        else:
            return ""
    return _digits(digits)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_abbreviation(written: str, said: str) -> bool:
    """As вул and год are, or млн and р, which have no vowels."""
    if re.search("[аеиіоуяюєїыэaeiouy]", written) or written in ("в", "з", "й", "ж", "б", "с", "к"):
        return len(written) in (3, 4) and said.startswith(written) and not re.search("[аеиіоуяюєїыэ]$", written)
    return bool(re.match(".*".join(map(re.escape, written[:6])), said))
