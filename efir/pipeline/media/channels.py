"""Mixing channels to mono without cancelling or burying the speech."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from efir.audio import DETECTOR_FRAME_MS, SAMPLE_RATE, SAMPLES_PER_MS, Floats, Samples
from efir.pipeline.media.resampling import Chunk

DetectSpeech = Callable[[Samples], Floats]
Mask = NDArray[np.bool_]

FRAME = DETECTOR_FRAME_MS * SAMPLES_PER_MS
WINDOW = 8 * FRAME  # polarity is judged every quarter of a second
BLOCK = 16 * WINDOW  # channels are chosen every four seconds
LOOKAHEAD = 2 * WINDOW  # so that a word which starts as a block ends is heard
FADE = 320  # 20 ms: too slow to click, too quick to lose a sound
SILENT_POWER = 1e-9  # -90 dBFS, the dither of 16 bits
STEADY_RATIO = 2.0  # tone, hum and timecode stay within 3 dB; speech swings by tens
ALIKE = 0.5  # correlation above which channels carry the same programme
POLARITY = 0.4  # correlation that unrelated voices seldom reach in a window
SPEECH_FRAMES = 5  # 160 ms, a short word
PAUSE_FRAMES = 24  # 0.8 s: a centre that rests longer may have passed the word to the sides
TRUST_BLOCKS = 8  # a channel that spoke is kept for half a minute without asking the detector again


def mix(
    chunks: Iterable[Chunk], detect_speech: DetectSpeech, channel: int | None = None, block: int = BLOCK
) -> Iterator[Samples]:
    """Mono blocks. `channel` counts from 1, and applies wherever the audio has that many."""
    for names, run in groupby(chunks, key=lambda chunk: chunk.names):
        only = 1 if len(names) == 1 else channel if channel and channel <= len(names) else None
        mixer = _Mixer(names, detect_speech)
        for samples, count in _blocks(run, len(names), block):
            yield samples[only - 1, :count].copy() if only else mixer(samples, count)


def lively(samples: Floats) -> list[int]:
    """The channels that are neither silent nor steady, and so could hold speech."""
    frames = samples[:, : samples.shape[1] // FRAME * FRAME].reshape(len(samples), samples.shape[1] // FRAME, FRAME)
    if not frames.size:
        return []
    power = np.einsum("cft,cft->cf", frames, frames) / FRAME - frames.mean(axis=2) ** 2
    floor = np.maximum(STEADY_RATIO * power.min(axis=1), SILENT_POWER)
    return [int(index) for index in np.flatnonzero(power.max(axis=1) > floor)]


def _blocks(chunks: Iterable[Chunk], channels: int, block: int) -> Iterator[tuple[Floats, int]]:
    """Each block with a little of the next, and its own length."""
    held = np.zeros((channels, 0), np.float32)
    for chunk in chunks:
        held = np.hstack([held, chunk.samples])
        while held.shape[1] >= block + SAMPLE_RATE * (block >= BLOCK):  # the last block is then a second or more
            yield held[:, : block + LOOKAHEAD], block
            held = held[:, block:]
    if held.size:
        yield held, held.shape[1]


def _products(first: Samples, second: Samples) -> Floats:
    """The inner product in each window."""
    products: Floats = np.add.reduceat(first * second, np.arange(0, len(first), WINDOW))
    return products


def _alike(first: Samples, second: Samples) -> bool:
    power = float(np.square(first).sum()) * float(np.square(second).sum())
    return bool(np.abs(_products(first, second)).sum() > ALIKE * power**0.5)


class _Mixer:
    def __init__(self, names: tuple[str, ...], detect_speech: DetectSpeech) -> None:
        self._detect_speech = detect_speech
        self._centre = names.index("FC") if "FC" in names else None
        self._front = [index for index, name in enumerate(names) if name in ("FL", "FR")]
        self._chosen = list(range(len(names)))
        self._trust = np.zeros(len(names), int)  # in blocks
        self._signs = np.ones(len(names))
        self._gains: Floats | None = None

    def __call__(self, samples: Floats, count: int) -> Samples:
        self._trust -= 1
        if candidates := lively(samples):
            kept = [index for index in self._chosen if index in candidates]
            self._chosen = self._with_speech(samples, candidates) or kept or candidates
        return self._faded(samples[:, :count], self._window_gains(samples[:, :count]))

    def _with_speech(self, samples: Floats, candidates: list[int]) -> list[int]:
        if len(candidates) == 1:
            return candidates
        if self._centre is not None and self._centre in candidates:
            centre = self._speech(samples[self._centre])
            if centre.sum() >= SPEECH_FRAMES:
                resting = np.convolve(centre, np.ones(PAUSE_FRAMES))[PAUSE_FRAMES // 2 :][: len(centre)] == 0
                rests = np.flatnonzero(np.repeat(resting, FRAME))
                sides = [index for index in self._front if index in candidates and len(rests)]
                return [self._centre, *(i for i in sides if self._speech(samples[i, rests]).sum() >= SPEECH_FRAMES)]
            candidates = [index for index in candidates if index != self._centre]
        elif all(_alike(samples[candidates[0]], samples[index]) for index in candidates[1:]):
            return candidates
        return [index for index in candidates if self._speaks(samples, index)]

    def _speaks(self, samples: Floats, index: int) -> bool:
        if self._trust[index] <= 0 and self._speech(samples[index]).sum() >= SPEECH_FRAMES:
            self._trust[index] = TRUST_BLOCKS
        return bool(self._trust[index] > 0)

    def _speech(self, samples: Samples) -> Mask:
        return self._detect_speech(samples) > 0.5

    def _window_gains(self, samples: Floats) -> Floats:
        """[channel, window]: the mean of the chosen channels, each turned to agree with those before it."""
        gains = np.zeros((len(samples), -(-samples.shape[1] // WINDOW)), np.float32)
        first, *others = self._chosen
        gains[first] = self._signs[first]
        total = samples[first] * gains[first, 0]
        for index in others:
            channel = samples[index]
            scale = np.sqrt(_products(total, total) * _products(channel, channel)) + SILENT_POWER
            for window, correlation in enumerate(_products(total, channel) / scale):
                if abs(correlation) > POLARITY:
                    self._signs[index] = np.sign(correlation)
                gains[index, window] = self._signs[index]
            if index != others[-1]:
                total = total + channel * np.repeat(gains[index], WINDOW)[: len(channel)]
        gains /= len(self._chosen)
        return gains

    def _faded(self, samples: Floats, gains: Floats) -> Samples:
        mono = np.empty(samples.shape[1], np.float32)
        for window, gain in enumerate(gains.T):
            part = samples[:, window * WINDOW : (window + 1) * WINDOW]
            mixed = np.einsum("c,ct->t", gain, part)
            if self._gains is not None and (gain != self._gains).any():
                fading = np.einsum("c,ct->t", self._gains - gain, part[:, :FADE])
                mixed[:FADE] += fading * np.linspace(1, 0, FADE, dtype=np.float32)[: len(fading)]
            mono[window * WINDOW : (window + 1) * WINDOW], self._gains = mixed, gain
        return np.clip(mono, -1, 1)
