"""What the pipeline asks of a recognizer."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, Self

from efir.audio import Samples
from efir.transcript import Model, Span, Word

if TYPE_CHECKING:
    from efir.knowledge.guide import Guide

MAX_CHUNK_MS = 30_000  # Whisper's window, and the length past which Parakeet starts to drop phrases

Wanted = Callable[[list[Word]], bool]


class Recognizer[Prepared, Encoded](Protocol):
    """Three steps, so that turns can be found between the first two. Several threads may call each at once."""

    @property
    def model(self) -> Model: ...

    def guided(self, guide: Guide) -> Self:
        """One that shares these weights, and decodes with the language models and the lexicon if it can."""

    def preprocess(self, samples: Samples) -> Prepared:
        """The work that may cross speaker turns, on a chunk of at most MAX_CHUNK_MS."""

    def encode(self, chunk: Prepared, turns: Sequence[Span], language: str | None = None) -> Encoded:
        """The work on one speaker's turns, apart from all others. It leans toward `language`, and never forces it."""

    def decode(self, speeches: Sequence[Encoded], is_wanted: Wanted = bool) -> list[list[Word]]:
        """The words of each, in order, not overlapping, and each within a turn. Times count from the chunk's start.

        No more work need go into a first guess that the caller would not want.
        """
