"""Cuts a stream of audio into chunks of speech, at pauses, padded with the real audio around them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from efir.audio import Floats, Samples, duration_ms
from efir.pipeline.speech import FRAME_MS, FRAME_SAMPLES, SpeechDetector
from efir.recognizer.protocol import MAX_CHUNK_MS
from efir.transcript import Span

# Speech is a run above WEAK that holds a frame above ONSET. Silero's usual 0.5 loses a quarter of the speech
# that is as loud as its music bed; the false alarms that these let through are sifted once decoded.
WEAK, ONSET = 0.1, 0.3

# In the detector's frames:
WINDOW, WARM_UP = 320, 32  # the detector starts afresh every 10 s; run on, it grows deaf over long music
PAD = 12
LONG_PAUSE = 2_000 // FRAME_MS  # a shorter one is decoded, in case it hides quiet speech
EARLIEST_CUT, LATEST_CUT = 10_000 // FRAME_MS, 24_000 // FRAME_MS  # attention costs more as chunks grow
LONGEST = MAX_CHUNK_MS // FRAME_MS
PAUSE_SHAPE = np.hanning(31)  # a second wide, so that the pause after a sentence beats one inside it


@dataclass(frozen=True)
class Chunk:
    start_ms: int
    samples: Samples
    speech: Floats  # the detector's probability for each of its frames

    @property
    def span(self) -> Span:
        """Counted from the chunk's own start."""
        return Span(0, duration_ms(self.samples))

    def speech_in(self, span: Span) -> Floats:
        return self.speech[span.start_ms // FRAME_MS : -(-span.end_ms // FRAME_MS)]

    def pauses(self, span: Span, longest_ms: int) -> list[int]:
        """Times at which to cut the span so that no piece is longer than `longest_ms`."""
        if span.duration_ms <= longest_ms:
            return []
        first, count = span.start_ms // FRAME_MS, span.duration_ms // FRAME_MS
        cut_ms = _best_pause(self.speech, first + count // 4, first + 3 * count // 4) * FRAME_MS
        before, after = Span(span.start_ms, cut_ms), Span(cut_ms, span.end_ms)
        return [*self.pauses(before, longest_ms), cut_ms, *self.pauses(after, longest_ms)]


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and stop of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def cut_chunks(blocks: Iterable[Samples], detector: SpeechDetector) -> Iterator[Chunk]:
    """The chunks do not depend on how the audio is divided into blocks."""
    samples, speech, offset = np.zeros(0, np.float32), np.zeros(0, np.float32), 0
    for window, probabilities, is_last in _detect(blocks, detector):
        samples, speech = np.concatenate([samples, window]), np.concatenate([speech, probabilities])
        while len(speech) > (0 if is_last else LONGEST + 2 * LONG_PAUSE):
            start, stop = _next_chunk(speech, is_last)
            if start < stop:
                piece = samples[start * FRAME_SAMPLES : stop * FRAME_SAMPLES]
                yield Chunk((offset + start) * FRAME_MS, piece, speech[start:stop])
            samples, speech, offset = samples[stop * FRAME_SAMPLES :], speech[stop:], offset + stop


def _detect(blocks: Iterable[Samples], detector: SpeechDetector) -> Iterator[tuple[Samples, Floats, bool]]:
    """Windows of a fixed length with their probabilities, and whether each is the last."""
    before = pending = np.zeros(0, np.float32)

    def probabilities(window: Samples) -> Floats:
        filler = np.zeros(-len(window) % FRAME_SAMPLES, np.float32)
        return detector(np.concatenate([before, window, filler]))[len(before) // FRAME_SAMPLES :]

    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) > WINDOW * FRAME_SAMPLES:
            window, pending = np.split(pending, [WINDOW * FRAME_SAMPLES])
            yield window, probabilities(window), False
            before = window[-WARM_UP * FRAME_SAMPLES :]
    yield pending, probabilities(pending), True


def _next_chunk(speech: Floats, is_last: bool) -> tuple[int, int]:
    """The frames of the next chunk. An empty one means that all before it can be skipped."""
    found = [(start, stop) for start, stop in runs(speech > WEAK) if speech[start:stop].max() > ONSET]
    if not found:
        skipped = len(speech) - (0 if is_last else LONG_PAUSE)
        return skipped, skipped
    start = max(found[0][0] - PAD, 0)
    if start:
        return start, start
    following = [start for start, _ in found[1:]] + [len(speech) + LONG_PAUSE]
    end = next(stop for (_, stop), resumes in zip(found, following, strict=True) if resumes - stop >= LONG_PAUSE)
    if (stop := min(end + PAD, len(speech))) <= LONGEST:
        return 0, stop
    return 0, _best_pause(speech[:LONGEST], EARLIEST_CUT, LATEST_CUT)


def _best_pause(speech: Floats, first: int, stop: int) -> int:
    busy = np.convolve(speech, PAUSE_SHAPE / PAUSE_SHAPE.sum(), "same") + speech
    return first + int(busy[first:stop].argmin())
