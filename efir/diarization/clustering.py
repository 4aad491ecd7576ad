"""Groups segments into speakers.

A cosine shrinks with either segment's length by a known factor, its reliability. A group is therefore kept as a
voiceprint, such that the likeness of two is the one that endless speech would give, averaged over their segments.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from efir.audio import Floats
from efir.diarization.protocol import Calibration, Segment
from efir.likeness import as_prints, likeness

BLOCK = 500  # groups merged at a time, so that the work grows with a recording's length and not with its square
CAUTION = 0.1  # added to the threshold until the groups have grown
DOUBT_MS = 250  # a group with this much speech needs only half the usual cosine to join another

Labels = NDArray[np.intp]


def cluster(segments: Sequence[Segment], calibration: Calibration, speakers: int | None = None) -> list[int]:
    """A label for each segment, numbered by first appearance. `speakers` fixes their number, segments allowing."""
    if not segments:
        return []
    vectors, weights = _weighted(segments, calibration)
    speech_ms = np.array([max(segment.speech_ms, 1) for segment in segments], np.float32)
    labels = np.arange(len(segments))

    def merged(size: int, threshold: float, fewest: int, doubt_ms: int) -> Labels:
        """The labels after merging within each run of `size` groups."""
        groups = [_summed(values, labels) for values in (vectors, weights, speech_ms)]
        found: list[int] = []
        for first in range(0, len(groups[0]), size):
            sums, totals, lengths_ms = (values[first : first + size] for values in groups)
            block = _agglomerate(
                sums, totals, lengths_ms, threshold, fewest, doubt_ms, forced=bool(speakers and doubt_ms)
            )
            found += (block + max(found, default=-1) + 1).tolist()
        return np.array(found)[labels]

    size, is_whole = BLOCK, False
    while not is_whole:
        is_whole = int(labels.max()) < size
        labels = merged(size, calibration.same_speaker + CAUTION, 4 * (speakers or 0), 0)
        size *= 2
    labels = merged(len(segments), calibration.same_speaker, speakers or 1, DOUBT_MS)
    return list(_by_appearance(_reassigned(vectors, weights, labels)).tolist())


def voiceprint(segments: Sequence[Segment], calibration: Calibration) -> Floats:
    vectors, weights = _weighted(segments, calibration)
    return np.asarray(vectors.sum(axis=0) / weights.sum(), np.float32)


def _weighted(segments: Sequence[Segment], calibration: Calibration) -> tuple[Floats, Floats]:
    """Least-squares weights: each embedding times its reliability, and that reliability squared."""
    speech_ms = np.array([max(segment.speech_ms, 10) for segment in segments], np.float32)
    weights = speech_ms / (speech_ms + np.float32(calibration.half_reliable_ms))
    return as_prints(np.array([segment.embedding for segment in segments])) * np.sqrt(weights)[:, None], weights


def _summed(values: Floats, labels: Labels) -> Floats:
    sums = np.zeros((labels.max() + 1, *values.shape[1:]), np.float32)
    np.add.at(sums, labels, values)
    return sums


def _by_appearance(labels: Labels) -> Labels:
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def _agglomerate(
    sums: Floats, totals: Floats, speech_ms: Floats, threshold: float, fewest: int, doubt_ms: int, forced: bool
) -> Labels:
    """Average linkage, down to `fewest` groups or, unless forced, to the threshold. It changes its arguments."""
    labels, prints = np.arange(len(sums)), sums / totals[:, None]
    scores = likeness(prints, prints)
    np.fill_diagonal(scores, -np.inf)
    needed = threshold * speech_ms / (speech_ms + doubt_ms)  # a new speaker needs evidence, and little speech is little
    surplus = scores - np.minimum.outer(needed, needed)
    for _ in range(len(sums) - max(fewest, 1)):
        kept, gone = np.unravel_index(surplus.argmax(), surplus.shape)
        if surplus[kept, gone] < 0 and not forced:
            break
        scores[kept] = scores[:, kept] = np.average(scores[[kept, gone]], axis=0, weights=totals[[kept, gone]])
        scores[gone] = scores[:, gone] = surplus[gone] = surplus[:, gone] = -np.inf
        totals[kept] += totals[gone]
        speech_ms[kept] += speech_ms[gone]
        needed[kept] = threshold * speech_ms[kept] / (speech_ms[kept] + doubt_ms)
        surplus[kept] = surplus[:, kept] = scores[kept] - np.minimum(needed, needed[kept])
        labels[labels == gone] = kept
    return _by_appearance(labels)


def _reassigned(vectors: Floats, weights: Floats, labels: Labels) -> Labels:
    """Each segment goes to the nearest of the finished speakers, since an early merge knew little of them."""
    prints = _summed(vectors, labels) / _summed(weights, labels)[:, None]
    lengths = np.sqrt(np.maximum(likeness(prints, prints).diagonal(), 0.1))  # a varied voice has a short print
    nearest = (likeness(vectors, prints) / lengths).argmax(axis=1)
    return np.where(np.isin(labels, nearest), nearest, labels)
