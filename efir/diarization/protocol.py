"""What the pipeline asks of a diarizer. It sees one chunk at a time; who is who is settled at the end."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from efir.audio import Floats, Samples
from efir.transcript import Model, Span


class Heard(NamedTuple):
    """A chunk of at most 30 s."""

    samples: Samples
    speech: Floats  # the detector's probability for each 32 ms
    # Parakeet's log-mel features [10 ms, 128] and its layers 1-6, each [80 ms, 1024]; computed only if called.
    lower: Callable[[], tuple[Floats, Sequence[Floats]]]


class Segment(NamedTuple):
    """A stretch with one voice."""

    span: Span
    embedding: Floats  # of unit length, or longer: see efir.likeness
    speech_ms: int  # how much speech the embedding was taken from


class Calibration(NamedTuple):
    """How to read an embedder's cosines. Short speech gives lower ones, so they are first corrected for length."""

    half_reliable_ms: float  # two stretches this long of one voice have half the cosine of two endless ones
    same_speaker: float  # the corrected likeness from which two groups in one recording are one speaker
    same_person: float | None  # and from which a stored voice's name is given; None allows only suggestions


class Diarizer(Protocol):
    """Several threads may call it at once."""

    @property
    def embedder(self) -> Model:
        """Embeddings are compared only within one name and revision."""

    @property
    def calibration(self) -> Calibration: ...

    def __call__(self, chunk: Heard) -> list[Segment]:
        """Segments in order that cover the chunk, each starting where the last ends. At least one."""
