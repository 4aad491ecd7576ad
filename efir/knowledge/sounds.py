"""Keys under which spellings that sound alike meet, from the strictest to the loosest."""

import re
from functools import lru_cache

_ALIKE = str.maketrans({"ґ": "г", "э": "е", "ё": "е", "є": "е"} | dict.fromkeys("иыїй", "і") | dict.fromkeys("ьъ'", ""))
_IOTATED = re.compile("(?<![бвгґджзклмнпрстфхцчшщ])[яює]")  # after a consonant they only soften it: Наталя, Наталія
_PLAIN_VOWELS = dict(zip("яює", "ауе", strict=True))
_VOICELESS = str.maketrans("бджз", "птшс")
_NO_VOWELS = str.maketrans("еіоуяюх", "ааааааг")
_LOOSE = str.maketrans("бвгґхджзцчщеуяю", "пфккктшссшшіоао")
_DOUBLED = re.compile(r"(\D)\1+")

# English spelling, roughly, as Ukrainian would write it. The first that fits counts.
_ENGLISH = {
    r"tion": "шн",
    r"t?ch(?!r)": "ч",
    r"sc?h": "ш",
    r"zh": "ж",
    r"kh": "х",
    r"ph": "ф",
    r"th": "т",
    r"wh": "в",
    r"igh": "ай",
    r"gh": "г",
    r"ck|ch": "к",
    r"qu": "кв",
    r"c(?=[eiy])": "с",
    r"dg|j": "дж",
    r"x": "кс",
    r"(?<=[aeiou])w(?![aeiou])": "у",
    r"(?<=[a-z]{2}[^aeiouy])e$": "",
} | dict(zip("abcdefghiklmnopqrstuvwyz", "абкдефггіклмнопкрстуввіз", strict=True))
_ENGLISH_RULE = re.compile("|".join(f"({rule})" for rule in _ENGLISH))
_ENGLISH_SOUNDS = ["", *_ENGLISH.values()]


@lru_cache(maxsize=200_000)
def sound_key(word: str) -> str:
    """Blind to what no ear can tell: a doubled letter, a soft sign, и against і, and the voice of a last consonant."""
    key = _IOTATED.sub(lambda vowel: "і" + _PLAIN_VOWELS[vowel[0]], word).translate(_ALIKE).replace("тс", "ц")
    return _DOUBLED.sub(_first, key[:-1] + key[-1:].translate(_VOICELESS))


@lru_cache(maxsize=200_000)
def consonant_key(word: str) -> str:
    """Blind to vowels and to the alphabet too, since English spelling tells little of its vowels."""
    return _DOUBLED.sub(_first, sound_key(in_cyrillic(word)).translate(_NO_VOWELS))


@lru_cache(maxsize=200_000)
def loose_key(word: str) -> str:
    """For finding what a misheard word may have been."""
    return _DOUBLED.sub(_first, sound_key(in_cyrillic(word)).translate(_LOOSE))


def in_cyrillic(word: str) -> str:
    return _ENGLISH_RULE.sub(lambda rule: _ENGLISH_SOUNDS[rule.lastindex or 0], word) if word[:1].isascii() else word


def _first(match: re.Match[str]) -> str:
    return match[1]
