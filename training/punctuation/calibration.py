"""Fits a tagger's biases on held-out text."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from efir.audio import Floats
from efir.evaluation.marks import MarkScores, Tally, score_pairs
from efir.punctuation.decisions import START, best_marks, best_quotes, logarithm
from efir.punctuation.labels import Mark, Quote
from efir.punctuation.reading import Written
from efir.punctuation.tagger import Posteriors, Tagger
from efir.streams import Streams

STEPS = np.arange(-20, 21) / 10
SHRINKAGE = 0.15  # points of F1 that a bias of 1 must earn; a rare mark's best bias is mostly chance
QUOTE_PRECISION = 80


class Tagged(NamedTuple):
    """One set, with the tagger's posteriors."""

    labels: np.ndarray  # [word, (mark, case, quote)]
    posteriors: Posteriors

    @classmethod
    def of(cls, documents: Sequence[Sequence[Written]], tagger: Tagger, streams: Streams) -> Tagged:
        parts = [tagger([written.word.lower() for written in document], streams) for document in documents]
        labels = np.array([written.label for document in documents for written in document])
        return cls(labels, Posteriors(*map(np.concatenate, zip(*parts, strict=True))))


def scores_of(wanted: np.ndarray, scores: Floats) -> MarkScores:
    counts = np.bincount(wanted * len(Mark) + scores.argmax(1))
    return score_pairs(Counter({divmod(pair, len(Mark)): count for pair, count in enumerate(counts.tolist())}))


def merit(wanted: np.ndarray, scores: Floats) -> float:
    """Mostly the pooled F1. The rare marks count a little, and a false exclamation mark costs."""
    found, written = scores_of(wanted, scores), scores.argmax(1) == Mark.EXCLAMATION
    exclaimed = (2 * (wanted[written] == Mark.EXCLAMATION) - 1).sum() / found.tallies["overall"].wanted
    tallies = found.tallies
    return (
        tallies["overall"].f1
        + 0.3 * found.macro_f1
        + 0.05 * (tallies["colon"].f1 + tallies["dash"].f1)
        + 20 * exclaimed
    )


def mark_bias(sets: Sequence[Tagged], prior: np.ndarray) -> np.ndarray:
    """Found one mark at a time, near the prior."""
    pairs = [(each.labels[:, 0], logarithm(each.posteriors.marks)) for each in sets]

    def value(bias: np.ndarray) -> float:
        return (
            np.mean([merit(wanted, scores + bias) for wanted, scores in pairs])
            - SHRINKAGE * ((bias - prior) ** 2).sum()
        )

    bias = prior
    for mark in [*list(Mark)[1:]] * 2:
        bias = max((np.where(np.arange(len(Mark)) == mark, step, bias) for step in STEPS), key=value)
    return bias


def quote_tally(sets: Sequence[Tagged], bias: float) -> Tally:
    """A quotation is right if both of its ends are."""
    tallies = []
    for each in sets:
        marks, _, quotes = each.posteriors
        written = _quotations(best_quotes(quotes, bias, best_marks(marks, True), START, True))
        wanted = _quotations(each.labels[:, 2].tolist())
        tallies.append((len(written & wanted), len(written), len(wanted)))
    return Tally(*map(sum, zip(*tallies, strict=True)))


def quote_bias(sets: Sequence[Tagged]) -> float | None:
    """The boldest at which quotes are precise enough, as they are at the next more timid one too."""
    biases = np.arange(0, -8, -0.5).tolist()
    tallies = [quote_tally(sets, bias) for bias in biases]
    passes = [tally.precision >= QUOTE_PRECISION and tally.written >= 20 for tally in tallies]
    return next((bias for bias, *both in zip(biases, passes, passes[1:], strict=False) if all(both)), None)


def _quotations(quotes: Sequence[int]) -> set[tuple[int, int]]:
    firsts = (index for index, quote in enumerate(quotes) if quote in (Quote.FIRST, Quote.WHOLE))
    lasts = (index for index, quote in enumerate(quotes) if quote in (Quote.LAST, Quote.WHOLE))
    return set(zip(firsts, lasts, strict=True))
