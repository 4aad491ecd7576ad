"""Reads the labels out of punctuated text."""

import re
from functools import lru_cache
from typing import NamedTuple

from efir.folding import plain
from efir.punctuation.labels import Case, Label, Mark, Quote

LONGEST_QUOTE = 8  # words: names and titles. Nothing in bare words shows where longer, direct speech ends.

_WORD_AND_GAP = re.compile(r"(\d+(?:[.,:]\d+)+|\w+(?:['-]\w+)*|[%№$€₴])([^\w%№$€₴]*)")
# Of several signs in one gap, the first listed counts. A paragraph that ends bare ends a sentence.
_SIGNS = {
    Mark.QUESTION: r"\?",
    Mark.EXCLAMATION: "!",
    Mark.PERIOD: "[.…]",
    Mark.COMMA: ",",
    Mark.COLON: ":",
    Mark.DASH: r"[–—]|\s-\s",
}
_OPENS = re.compile(r'[«„]|(?:^|[\s(])["“]\S{0,20}$')  # unbounded, it is quadratic on ("("("…
_CLOSES = re.compile(r'[»”]|^\S*["“]')


class Written(NamedTuple):
    word: str
    gap: str  # everything between this word and the next
    label: Label


def case_of(word: str) -> Case:
    if word.isupper() and sum(map(str.isalpha, word)) > 1:
        return Case.UPPER
    return Case.CAPITAL if word[:1].isupper() else Case.LOWER


@lru_cache(maxsize=4096)
def mark_in(gap: str) -> Mark:
    found = (mark for mark, sign in _SIGNS.items() if re.search(sign, gap))
    return next(found, Mark.PERIOD if "\n" in gap else Mark.NONE)


def read(text: str) -> list[Written]:
    text = plain(text)
    pairs: list[tuple[str, str]] = _WORD_AND_GAP.findall(text)
    lead = text[: text.find(pairs[0][0])] if pairs else ""
    quotes = _quotes([" " + lead, *(gap for _, gap in pairs)])
    return [
        Written(word, gap, _label(mark_in(gap), case_of(word), quote))
        for (word, gap), quote in zip(pairs, quotes, strict=True)
    ]


_label = lru_cache(maxsize=None)(Label)  # a corpus has millions of words and a hundred labels


def _quotes(gaps: list[str]) -> list[Quote]:
    """`gaps[i]` stands before word i, and the last gap after the last word."""
    quotes = [Quote.OUTSIDE] * (len(gaps) - 1)
    first = None
    for index, gap in enumerate(gaps):
        if gap == " ":
            continue
        if first is not None and _CLOSES.search(gap):
            inside = index - first - 2
            if inside + 2 <= LONGEST_QUOTE:
                quotes[first:index] = (
                    [Quote.WHOLE] if inside < 0 else [Quote.FIRST, *[Quote.INSIDE] * inside, Quote.LAST]
                )
            first = None
        if _OPENS.search(gap, 1 if gap[:1] in '"“' else 0):
            first = index
    return quotes
