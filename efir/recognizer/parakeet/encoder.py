"""The encoder in two halves, and its int8 graphs for the CPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from efir.audio import Floats, Samples
from efir.models.session import LargeSession
from efir.recognizer.parakeet.features import power_spectrum


class Lower(NamedTuple):
    """A chunk after the encoder's lower half."""

    log_mel: Floats  # [frames of 10 ms, MEL_BINS]
    layers: Sequence[Floats]  # each [frames, WIDTH]


class Encoder(Protocol):
    """Several threads may call each half at once."""

    def lower(self, samples: Samples) -> Lower: ...

    def upper(self, hidden: Floats) -> Floats:
        """Layers 7-24: [frames, WIDTH] to [frames, JOINT_WIDTH]."""


class LowerHalf:
    """Layers 1-6. The diarizer reads them, whichever the recognizer is."""

    def __init__(self, graphs: Path) -> None:
        self._session = LargeSession(graphs / "lower.onnx")

    def __call__(self, samples: Samples) -> Lower:
        log_mel, *layers = (output[0] for output in self._session(power=power_spectrum(samples)[None]))
        return Lower(log_mel, layers)


class Int8Encoder:
    def __init__(self, graphs: Path) -> None:
        self._lower, self._upper = LowerHalf(graphs), LargeSession(graphs / "upper.onnx")

    def lower(self, samples: Samples) -> Lower:
        return self._lower(samples)

    def upper(self, hidden: Floats) -> Floats:
        encoded: Floats = self._upper(hidden=hidden[None])[0][0]
        return encoded
