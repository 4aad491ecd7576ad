"""Precision, recall and F1 of each mark, and the slot error rate."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from efir.folding import aligned, folded_words
from efir.punctuation.labels import Case, Mark
from efir.punctuation.reading import read

MARKS = {
    "comma": (Mark.COMMA,),
    "period": (Mark.PERIOD, Mark.EXCLAMATION),
    "question": (Mark.QUESTION,),
    "colon": (Mark.COLON,),
    "dash": (Mark.DASH,),
}
OVERALL = ("comma", "period", "question")  # the marks that published figures pool
NAMES = {mark: name for name, marks in MARKS.items() for mark in marks}


class Marked(NamedTuple):
    word: str  # folded
    mark: Mark
    is_capital: bool


class Tally(NamedTuple):
    right: int
    written: int
    wanted: int

    @property
    def precision(self) -> float:
        return 100 * self.right / max(self.written, 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.written + self.wanted, 1)


class MarkScores(NamedTuple):
    tallies: dict[str, Tally]  # for each of MARKS, "overall" and "capital"
    slot_error_rate: float

    @property
    def macro_f1(self) -> float:
        return sum(self.tallies[name].f1 for name in OVERALL) / len(OVERALL)


def marked_words(text: str) -> list[Marked]:
    """A line that ends bare closes a sentence only before a capital: the text may be wrapped."""
    text = re.sub(
        r"\n\s*(?=(\w)|)", lambda found: " " if found[1] and not found[1].isupper() else found[0], text.rstrip()
    )
    marked = []
    for word, _, label in read(text):
        parts = folded_words(word)
        marked += [
            Marked(part, label.mark if place == len(parts) else Mark.NONE, place == 1 and label.case != Case.LOWER)
            for place, part in enumerate(parts, 1)
        ]
    return marked


def score_marks(reference: Sequence[Marked], heard: Sequence[Marked]) -> MarkScores:
    """The mark of a word that was dropped or added counts as missed or as false."""
    absent = Marked("", Mark.NONE, False)
    pairs = [
        (absent if said is None else reference[said], absent if at is None else heard[at])
        for said, at in aligned([each.word for each in reference], [each.word for each in heard])
    ]
    scores = score_pairs(Counter((said.mark, written.mark) for said, written in pairs))
    cases = Counter((said.is_capital, written.is_capital) for said, written in pairs if said.word and written.word)
    right = cases[True, True]
    scores.tallies["capital"] = Tally(right, right + cases[False, True], right + cases[True, False])
    return scores


def score_pairs(counts: Counter[tuple[Mark, Mark]]) -> MarkScores:
    """`counts` says how often each mark was wanted and each written in its place."""
    named = [(NAMES.get(wanted), NAMES.get(written), count) for (wanted, written), count in counts.items()]

    def tally(names: Sequence[str]) -> Tally:
        return Tally(
            sum(count for wanted, written, count in named if wanted == written and wanted in names),
            sum(count for _, written, count in named if written in names),
            sum(count for wanted, _, count in named if wanted in names),
        )

    tallies = {name: tally([name]) for name in MARKS} | {"overall": tally(OVERALL)}
    errors = sum(count for *pair, count in named if pair[0] != pair[1] and any(name in OVERALL for name in pair))
    return MarkScores(tallies, 100 * errors / max(tallies["overall"].wanted, 1))
