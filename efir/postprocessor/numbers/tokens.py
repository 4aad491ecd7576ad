"""A text as words and the gaps between them, so that whatever is not rewritten stays byte for byte."""

import re
import unicodedata
from collections.abc import Callable, Container
from functools import lru_cache
from typing import NamedTuple

from efir.postprocessor.spelling import CYRILLIC

_RUN = r"[^\W_]+(?:(?:[\u0300-\u036f\xad]+|['’‘`´](?=[^\W_]))[^\W_]*)*"
_DIGITS = r"\d+(?:[.,:/–-]\d+|[\xa0\u202f]\d{3}(?!\d))*"
_COLOUR = r"\x1b\[[\d;]*m"  # a terminal's code, whose letter would hide the numeral after it
_WORD = re.compile(rf"({_DIGITS}(?:-?{_RUN})?|{_RUN}|[№%]|{_COLOUR})")
_SILENT = str.maketrans("", "", "'’‘ʼ`´\xad\u0300\u0301")
_LOOK_ALIKES = str.maketrans("aceiopxyï", "асеіорхуї")
_SPACE = re.compile(r"[ \xa0\u2000-\u200f\u202f\u2060\u3000\ufeff]*")  # a tab or a line break is a mark
_SENTENCE_GAP = re.compile(r"[.?!…:\n\t]")


class Rewrite(NamedTuple):
    """The text that replaces the words from `start` up to `stop`, with the gaps between them."""

    start: int
    stop: int
    text: str


@lru_cache(maxsize=100_000)
def folded(word: str) -> str:
    """In small letters, without apostrophes, stress marks, ё or stray Latin letters."""
    key = unicodedata.normalize("NFC", word.lower().translate(_SILENT)).replace("ё", "е")
    return key.translate(_LOOK_ALIKES) if CYRILLIC.search(key) else key


class Tokens:
    """`gaps[i]` comes before `words[i]`, and one more gap ends the text. Rules read only the folded `keys`."""

    def __init__(self, text: str, language_at: Callable[[int], str]) -> None:
        parts = _WORD.split(text)
        self.gaps: list[str] = parts[::2]
        self.words: list[str] = parts[1::2]
        self.keys = list(map(folded, self.words))
        self.language_at = language_at
        self.pauses: Container[int] = ()  # the words that come after a long one

    def follows(self, index: int) -> bool:
        """Whether nothing but spaces parts this word from the one before."""
        return 0 < index < len(self.words) and ((gap := self.gaps[index]) == " " or bool(_SPACE.fullmatch(gap)))

    def joins(self, index: int) -> bool:
        """Whether it also came without a long pause."""
        return self.follows(index) and index not in self.pauses

    def is_hyphenated(self, index: int) -> bool:
        """Whether a hyphen ties this word to the one before."""
        return 0 < index < len(self.words) and self.gaps[index] in ("-", "\u2010", "\u2011")

    def after(self, stop: int, skipped: int = 0) -> str:
        """The key of the word that follows a stretch; empty if a mark comes first."""
        return self.keys[stop + skipped] if all(map(self.follows, range(stop, stop + skipped + 1))) else ""

    def before(self, start: int, skipped: int = 0) -> str:
        return self.keys[start - skipped - 1] if all(map(self.follows, range(start - skipped, start + 1))) else ""

    def is_name(self, index: int) -> bool:
        """Whether the word has a capital that no start of a sentence explains."""
        word = self.words[index]
        return word[0].isupper() and not word.isupper() and index > 0 and not _SENTENCE_GAP.search(self.gaps[index])
