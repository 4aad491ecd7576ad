"""The one form of audio that stages exchange: 16 kHz mono float32 in [-1, 1]."""

import numpy as np
from numpy.typing import NDArray

from efir.transcript import Span

SAMPLE_RATE = 16_000
SAMPLES_PER_MS = SAMPLE_RATE // 1000
DETECTOR_FRAME_MS = 32  # speech detectors give one probability for each

Floats = NDArray[np.float32]
Samples = Floats


def crop(samples: Samples, span: Span) -> Samples:
    return samples[span.start_ms * SAMPLES_PER_MS : span.end_ms * SAMPLES_PER_MS]


def duration_ms(samples: Samples) -> int:
    return len(samples) // SAMPLES_PER_MS
