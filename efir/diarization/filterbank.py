"""Kaldi's log-mel filterbank with its default options and no dither, which most speaker models are trained on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from efir.audio import SAMPLE_RATE, Floats, Samples

BINS = 80
HOP = 160
WINDOW = (np.hanning(400) ** 0.85).astype(np.float32)  # Povey's
FFT_SIZE = 512
PREEMPHASIS = 0.97
LOWEST_HZ = 20
FLOOR = np.finfo(np.float32).eps


def _triangles() -> Floats:
    """[BINS, frequencies], of equal height and straight on the mel scale."""
    mels = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    corners = np.linspace(np.log1p(LOWEST_HZ / 700), mels[-1], BINS + 2)
    return np.array([np.interp(mels, three, [0, 1, 0]) for three in sliding_window_view(corners, 3)], np.float32)


# Only the non-zero weights are applied, one run a bin: numpy's matrix product would start threads of its own.
_BIN, _FREQUENCY = np.nonzero(_TRIANGLES := _triangles())
_WEIGHTS = _TRIANGLES[_BIN, _FREQUENCY]
_RUNS = np.searchsorted(_BIN, np.arange(BINS))


def filterbank(samples: Samples) -> Floats:
    """[frames of 10 ms, BINS] from at least one window of samples."""
    frames = sliding_window_view(samples, len(WINDOW))[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames[:, 1:] -= PREEMPHASIS * frames[:, :-1]  # the window zeroes the first sample
    spectrum = np.fft.rfft(frames * WINDOW, FFT_SIZE)
    power = spectrum.real**2 + spectrum.imag**2
    energies = np.add.reduceat(power[:, _FREQUENCY] * _WEIGHTS, _RUNS, axis=1)
    return np.asarray(np.log(np.maximum(energies, FLOOR)), np.float32)
