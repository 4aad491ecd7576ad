"""Word and diarization error rates."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from efir.errors import EfirError
from efir.transcript import Span


class Score(NamedTuple):
    """Errors by kind, and the size of the reference in the same unit."""

    errors: dict[str, float]
    total: float
    unit: str

    @property
    def percent(self) -> float:
        return 100 * sum(self.errors.values()) / self.total


def word_errors(reference: Sequence[str], heard: Sequence[str]) -> Score:
    edits = Counter(edit.tag for edit in Levenshtein.editops(reference, heard, score_hint=0))
    names = {"substitutions": "replace", "deletions": "delete", "insertions": "insert"}
    return Score({name: edits[tag] for name, tag in names.items()}, len(reference), "words")


def speaker_errors(reference: Sequence[tuple[Span, str]], heard: Sequence[tuple[Span, str]], collar_s: float) -> Score:
    """`collar_s` is the whole width left unscored around each boundary of the reference. Overlaps are scored."""
    try:
        from pyannote.core import Annotation, Segment, Timeline
        from pyannote.metrics.diarization import DiarizationErrorRate
    except ImportError as error:
        raise EfirError("scoring speakers needs an extra: in Efir's checkout, pip install '.[evaluate]'") from error

    def annotation(speech: Sequence[tuple[Span, str]]) -> Annotation:
        result = Annotation()
        for span, speaker in speech:
            result[Segment(span.start_ms / 1000, span.end_ms / 1000), speaker] = speaker
        return result

    whole = Timeline([Segment(0, max(span.end_ms for span, _ in [*reference, *heard]) / 1000)])
    parts = DiarizationErrorRate(collar=collar_s).compute_components(
        annotation(reference), annotation(heard), uem=whole
    )
    names = {"missed": "missed detection", "false_alarm": "false alarm", "confusion": "confusion"}
    return Score({name: round(parts[key], 3) for name, key in names.items()}, round(parts["total"], 3), "seconds")
