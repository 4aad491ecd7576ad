"""Splits text into words and what surrounds them, losing nothing, and writes it back with labels."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from efir.folding import plain
from efir.punctuation.labels import Case, Label, Mark, Quote
from efir.punctuation.reading import mark_in
from efir.punctuation.scripts import Script

QUOTATION_MARKS = '«»„“”"'
_ADDRESS = re.compile(r"[@/\\_]|^www\.|\w\.(com|org|net|ua|ru)\b")  # its case may matter
_WORD_SIGNS = "%№$€₴"


class Token(NamedTuple):
    lead: str
    word: str
    trail: str  # the marks, and anything else but words, up to the next word
    space: str

    @property
    def key(self) -> str:
        """The word as a tagger reads it. A transcript's word, such as № 5, may hold a space."""
        return "".join(plain(self.word).lower().split())

    @property
    def is_quoted(self) -> bool:
        return any(char in QUOTATION_MARKS for char in self.lead + self.trail)

    def given_mark(self, script: Script) -> Mark | None:
        """The mark that the text already has here. A semicolon or a full line break stands for a comma."""
        if not self.trail:
            return None
        own = (mark for mark in list(Mark)[:0:-1] if script.signs[mark].strip() in self.trail)
        return mark_in(self.trail + " ") or next(own, Mark.COMMA if ";" in self.trail else None)

    def written(self, label: Label, script: Script, forms: Mapping[str, str]) -> str:
        """With its label, but without its space. Marks and capitals that it already has stay."""
        opening = script.quotes[0] * (label.quote in (Quote.FIRST, Quote.WHOLE))
        closing = script.quotes[1] * (label.quote in (Quote.LAST, Quote.WHOLE))
        sign = script.signs[label.mark] if self.given_mark(script) is None else ""
        return self.lead + opening + self._cased(label.case, script, forms) + closing + self.trail + sign

    def _cased(self, case: Case, script: Script, forms: Mapping[str, str]) -> str:
        word = self.word
        if not script.has_case or not word.islower() or _ADDRESS.search(self.lead + word):
            return word
        if (form := forms.get(word, "")).lower() == word:
            return form
        if case == Case.LOWER:
            return word
        upper = "".join(_capital(letter, script) for letter in word)
        return upper if case == Case.UPPER and upper.isupper() else upper[0] + word[1:]


def _capital(letter: str, script: Script) -> str:
    """A letter whose capital would read as another, such as ß, stays."""
    if script.dotted_i and letter in "iı":
        return "İ" if letter == "i" else "I"
    return letter.upper() if letter.upper().lower() == letter else letter


def _is_of_word(char: str) -> bool:
    return char.isalnum() or char in _WORD_SIGNS


def tokenize(text: str, script: Script) -> list[Token]:
    """Joined, the tokens give the text again, unless it has no word at all."""
    tokens: list[Token] = []
    lead = ""
    for piece, space in _pieces(text, script):
        if piece.isalnum():
            first, stop = 0, len(piece)
        elif inside := [index for index, char in enumerate(piece) if _is_of_word(char)]:
            first, stop = inside[0], inside[-1] + 1
            while stop < len(piece) and unicodedata.category(piece[stop])[0] == "M":
                stop += 1
        elif tokens:
            tokens[-1] = tokens[-1]._replace(trail=tokens[-1].trail + tokens[-1].space + piece, space=space)
            continue
        else:
            lead += piece + space
            continue
        tokens.append(Token(lead + piece[:first], piece[first:stop], piece[stop:], space))
        lead = ""
    return tokens


def _pieces(text: str, script: Script) -> Iterator[tuple[str, str]]:
    """What stands between spaces. Without spaces, each character with its combining signs; Latin runs stay whole."""
    for match in re.finditer(r"(\S*)(\s*)", text):
        piece, space = match.groups()
        if not script.has_spaces:
            parts: list[str] = []
            for part in re.findall(r"[0-9A-Za-zÀ-ž]+(?:[.,'’-][0-9A-Za-z]+)*|.", piece):
                parts += [parts.pop() + part if parts and unicodedata.category(part[0])[0] == "M" else part]
            yield from ((part, "") for part in parts[:-1])
            piece = parts[-1] if parts else ""
        if piece or space:
            yield piece, space
