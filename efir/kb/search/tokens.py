"""Text as the search compares it. A change here needs a migration that lists every transcript in `unindexed`."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+(?:'[^\W_]+)*")
_THOUSANDS_GAP = re.compile(r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}(?!\d))")
_UNSEEN = "\u0300\u0301\xad\u200b\u200c\u200d\u2060\ufeff"  # stress marks, soft hyphens and joiners
_PLAIN = str.maketrans(dict.fromkeys("’‘ʼʻʹ`´′＇", "'") | dict.fromkeys(_UNSEEN, ""))
_LATIN, _CYRILLIC = "abcehikmoptxyïë", "авсенікмортхуїё"  # alike as small letters or as capitals
_AS_LATIN, _AS_CYRILLIC = str.maketrans(_CYRILLIC, _LATIN), str.maketrans(_LATIN, _CYRILLIC)
_ONLY_LATIN, _ANY_CYRILLIC = re.compile(f"(?![{_LATIN}])[a-z]"), re.compile("[а-ґ]")
_FOLDED = str.maketrans({"'": "", "ґ": "г", "ё": "е", ",": "."})


def spellings(text: str) -> list[str]:
    """The words, and the parts of hyphenated ones, as a dictionary would have them."""
    text = unicodedata.normalize("NFD", _THOUSANDS_GAP.sub("", text).lower()).translate(_PLAIN)
    return [_in_one_script(word) for word in _WORD.findall(unicodedata.normalize("NFC", text))]


def token(spelling: str) -> str:
    """Without what writers disagree on."""
    return spelling.translate(_FOLDED)


@lru_cache(maxsize=100_000)
def tokens(text: str) -> tuple[str, ...]:
    return tuple(map(token, spellings(text)))


def _in_one_script(word: str) -> str:
    if not _ANY_CYRILLIC.search(word):
        return word
    latin = word.translate(_AS_LATIN)
    return latin if _ONLY_LATIN.search(word) and not _ANY_CYRILLIC.search(latin) else word.translate(_AS_CYRILLIC)
