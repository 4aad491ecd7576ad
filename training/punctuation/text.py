"""Punctuated documents as words with training targets."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from efir.punctuation.labels import SENTENCE_ENDS, Case, Mark
from efir.punctuation.reading import Written, read
from training.corpus import documents

UNKNOWN = -100  # a target that is not trained on
USUAL_SHARE = 0.9  # of a word's uses inside sentences, for that case to count as its own


class Source(NamedTuple):
    name: str
    language: str
    old: bool = False  # fiction and plays punctuate differently, and the network is told so


MODERN_UKRAINIAN = ["uk-rada", "uk-speeches", "uk-gec"]  # the sources nearest to broadcast speech
SOURCES = [
    *(Source(f"uk-{name}", "uk") for name in ("rada", "speeches", "gec", "ntrex", "tatoeba")),
    *(Source(f"uk-{name}", "uk", old=True) for name in ("plug", "eltec", "drama")),
    *(Source(f"ru-{name}", "ru") for name in ("wikinews", "ntrex", "tatoeba")),
    Source("ru-drama", "ru", old=True),
    *(Source(f"en-{name}", "en") for name in ("senedd", "ntrex")),
]


@dataclass(frozen=True)
class Text:
    source: Source
    words: list[str]  # lower case
    targets: NDArray[np.int8]  # [word, (mark, case, quote)]


def read_documents(data: Path, source: Source, split: str = "train") -> list[Written]:
    texts = documents(data, source.name, split)
    if source.old:  # a line that ends bare is verse, a heading or a slip of the scan
        texts = ["\n".join(re.findall(r"(?m)^.*[.?!…:»”\"]$", text)) for text in texts]
    return [written for text in texts for written in read(text + "\n")]


def inner_forms(written: Sequence[Written]) -> Iterable[Written]:
    """The words whose case does not come from starting a sentence or a quotation."""
    return (word for before, word in pairwise(written) if before.gap in (" ", ", "))


def to_text(source: Source, written: Sequence[Written]) -> Text:
    """The case target is the word's own: the capital that starts a sentence is left to a rule."""
    counts = Counter((word.word.lower(), word.label.case) for word in inner_forms(written))

    @cache
    def usual_case(word: str) -> int:
        uses = [counts[word, case] for case in Case]
        return uses.index(max(uses)) if max(uses) > USUAL_SHARE * sum(uses) else UNKNOWN

    words = [sys.intern(word.word.lower()) for word in written]
    targets = np.array([word.label for word in written], np.int8).reshape(-1, 3)
    for index in np.flatnonzero([word.gap != " " for word in written[:-1]]):
        (word, gap, label), following = written[index], written[index + 1].label.case
        is_break = label.mark in (*SENTENCE_ENDS, Mark.COLON) or ("\n" in gap and label.mark != Mark.COMMA)
        if is_break and following == Case.CAPITAL:
            targets[index + 1, 1] = usual_case(words[index + 1])
        trails_off = label.mark == Mark.PERIOD and written[index + 1].word.islower() and len(word) > 3
        if trails_off or (";" in gap and not label.mark):  # either may be read as a comma or as a period
            targets[index, 0] = UNKNOWN
    return Text(source, words, targets)


def load(data: Path, source: Source, split: str = "train") -> Text:
    return to_text(source, read_documents(data, source, split))
