"""The spectrum and the mel filters that Parakeet was trained on.

The filters are applied inside the graph: numpy's matrix product would start threads of its own.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from efir.audio import SAMPLE_RATE, Floats, Samples
from efir.recognizer.parakeet.layout import MEL_BINS

HOP = 160
WINDOW_SAMPLES, FFT_SIZE = 400, 512
# numpy's FFT is four times as fast when it need not pad, and does scale: unscaled, it works in double precision.
WINDOW = np.pad(np.hanning(WINDOW_SAMPLES) * FFT_SIZE, (0, FFT_SIZE - WINDOW_SAMPLES)).astype(np.float32)
FREQUENCIES = FFT_SIZE // 2 + 1
PREEMPHASIS = 0.97
POWER_FLOOR, DEVIATION_FLOOR = 2.0**-24, 1e-5


def power_spectrum(samples: Samples) -> Floats:
    """[frames of 10 ms, FREQUENCIES]"""
    lead = WINDOW_SAMPLES // 2
    emphasised = np.pad(samples, (lead, FFT_SIZE - lead))
    emphasised[lead + 1 : lead + len(samples)] -= PREEMPHASIS * samples[:-1]
    frames = sliding_window_view(emphasised, FFT_SIZE)[::HOP][: max(len(samples) // HOP, 1)]
    spectrum = np.fft.rfft(frames * WINDOW, norm="forward")
    return np.asarray(spectrum.real**2 + spectrum.imag**2, np.float32)


def mel_filters() -> Floats:
    """Triangles of equal area, spaced evenly up to 1 kHz (15 mels) and logarithmically above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / log_step, MEL_BINS + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    triangles = [
        np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in sliding_window_view(corners, 3)
    ]
    return np.array(triangles, np.float32).T
