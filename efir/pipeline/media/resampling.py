"""Frames of any format to 16 kHz floats, a few seconds at a time, with the channels still apart."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import av
import numpy as np
from av.audio.frame import AudioFrame

from efir.audio import SAMPLE_RATE, Floats
from efir.errors import MediaError

BATCH_S = 2  # long enough that the calls into FFmpeg and NumPy cost nothing


class Chunk(NamedTuple):
    names: tuple[str, ...]  # FFmpeg's names for the channels: FL, FR, FC...
    samples: Floats  # [channel, time]


class _Run:
    """Frames of one format. It lasts through gaps, for PyAV frees a resampler's memory only at garbage collection."""

    def __init__(self, first: AudioFrame) -> None:
        self.names = tuple(channel.name for channel in first.layout.channels)
        self._format, self._rate, self._layout = first.format.name, first.sample_rate, first.layout
        self._fifo = av.AudioFifo()
        self._resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, threads=1)
        self._given = 0

    def fits(self, frame: AudioFrame) -> bool:
        return frame.sample_rate == self._rate and frame.layout == self._layout and frame.format.name == self._format

    def add(self, frame: AudioFrame, batch_s: float) -> bool:
        """True once a batch is ready."""
        frame.pts = None  # or the FIFO insists on gapless timestamps
        self._fifo.write(frame)
        return self._fifo.samples >= batch_s * self._rate

    @property
    def held(self) -> int:
        """At 16 kHz, about a millisecond after a `take`."""
        return round(self._fifo.samples_written * SAMPLE_RATE / self._rate) - self._given

    def take(self, *, last: bool) -> Chunk:
        try:
            frames = self._resampler.resample(batch) if (batch := self._fifo.read()) else []
            frames += self._resampler.resample(None) if last else []
        except av.FFmpegError as error:
            raise MediaError(f"cannot convert audio of {len(self.names)} channels at {self._rate} Hz") from error
        parts = (frame.to_ndarray() for frame in frames if frame)
        samples = np.concatenate([np.zeros((len(self.names), 0), np.float32), *parts], axis=1, dtype=np.float32)
        samples[~np.isfinite(samples)] = 0
        self._given += samples.shape[1]
        return Chunk(self.names, samples.clip(-1, 1, out=samples))


def resample(placed: Iterable[tuple[AudioFrame, float | None]], batch_s: float = BATCH_S) -> Iterator[Chunk]:
    """A frame that comes with a time is preceded by silence up to that time."""
    run, written = None, 0
    for frame, start_s in placed:
        if run and not run.fits(frame):
            yield (chunk := run.take(last=True))
            run, written = None, written + chunk.samples.shape[1]
        run = run or _Run(frame)
        if start_s is not None:
            yield (chunk := run.take(last=False))
            written += chunk.samples.shape[1]
            while (count := min(round(start_s * SAMPLE_RATE) - run.held - written, BATCH_S * SAMPLE_RATE)) > 0:
                yield Chunk(run.names, np.zeros((len(run.names), count), np.float32))
                written += count
        if run.add(frame, batch_s):
            yield (chunk := run.take(last=False))
            written += chunk.samples.shape[1]
    if run:
        yield run.take(last=True)
