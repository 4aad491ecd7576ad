"""A stretch of a track without decoding what comes before it, where the file's clock can be shown to be right."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer

from efir.audio import SAMPLE_RATE, SAMPLES_PER_MS, Samples
from efir.pipeline.media.channels import DetectSpeech, mix
from efir.pipeline.media.decoding import Decoded, frames, packets
from efir.pipeline.media.resampling import resample
from efir.pipeline.media.source import Source
from efir.pipeline.media.timeline import LOOKAHEAD, Timeline
from efir.transcript import Media, Span

RUN_UP_S = 3.0  # a seek lands roughly, and the decoder has to settle
SETTLING_S = 1.0  # of the run-up; MP3 cannot decode a frame without those before it
SLACK_S = 0.0021  # Matroska cuts its times to a millisecond, and so does a transcript


class _AstrayError(Exception):
    """The clock and the count of samples disagree."""


def sought(
    path: Path, media: Media, span: Span, detect_speech: DetectSpeech, duration_ms: int | None = None
) -> Samples | None:
    """What MediaReader gives for `span`, of a track in which it found no hole.

    None unless the clock agrees with the count of samples all through the span, and with `duration_ms` at the end.
    """
    with Source.from_path(path).open() as container, suppress(_AstrayError, av.FFmpegError, OverflowError):
        track = _Track(container, container.streams.audio[media.track - 1])
        stretch = track.stretch(span.start_ms / 1000, span.end_ms / 1000)
        samples = np.concatenate(list(mix(resample((frame, None) for frame in stretch), detect_speech, media.channel)))
        start = span.start_ms * SAMPLES_PER_MS - round(track.from_s * SAMPLE_RATE)
        # Last, since FFmpeg thins its index of an MP3 on the way there, and a seek back would land far too early.
        if duration_ms is not None:
            track.check_end(duration_ms / 1000)
        return samples[start : start + span.duration_ms * SAMPLES_PER_MS]
    return None


class _Track:
    def __init__(self, container: InputContainer, stream: AudioStream) -> None:
        self._container, self._stream = container, stream
        self.from_s = self._until_s = 0.0  # of the last stretch
        # The first frames show how the reader set its time against the clock.
        head = list(islice(self._decoded(), LOOKAHEAD))
        now_s, offsets_s = 0.0, []
        for frame, start_s in Timeline(container, None).place(head):
            now_s = start_s or now_s
            if frame.pts is not None:
                offsets_s.append(float(frame.pts * (stream.time_base or 0)) - now_s)
            now_s += frame.samples / frame.sample_rate
        if not offsets_s:
            raise _AstrayError
        self._offset_s = float(np.median(offsets_s))

    def check_end(self, duration_s: float) -> None:
        for _ in self.stretch(duration_s - SLACK_S, duration_s + SLACK_S):
            pass
        if abs(self._until_s - duration_s) > SLACK_S:
            raise _AstrayError

    def stretch(self, start_s: float, end_s: float) -> Iterator[AudioFrame]:
        """Frames from a little before `start_s`, until past `end_s` or the track's end."""
        self._container.seek(round((start_s - RUN_UP_S + self._offset_s) * av.time_base))
        started = False
        for frame, clock_s, duration_s in self._decoded():
            time_s = None if clock_s is None else clock_s - self._offset_s
            if not started:
                if time_s is None or time_s + duration_s < start_s - SETTLING_S:
                    continue
                if time_s > start_s:
                    raise _AstrayError
                self.from_s = self._until_s = time_s
                started = True
            if time_s is not None and abs(time_s - self._until_s) > SLACK_S:
                raise _AstrayError
            self._until_s += duration_s
            yield frame
            if self._until_s > end_s:
                return
        if not started:
            raise _AstrayError

    def _decoded(self) -> Iterator[Decoded]:
        tick_s = float(self._stream.time_base or 0)
        for packet in packets(self._container, [self._stream]):
            yield from (packet is not None and frames(self._stream, packet, tick_s)) or ()
        yield from frames(self._stream, None) or ()
