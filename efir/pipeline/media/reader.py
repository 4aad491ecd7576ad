"""The order of the steps: open, choose a track, decode, place, resample, mix."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from av.audio.stream import AudioStream

from efir.audio import SAMPLES_PER_MS, Samples
from efir.errors import MediaError, counted
from efir.pipeline.media import facts, length, tracks
from efir.pipeline.media.channels import DetectSpeech, mix
from efir.pipeline.media.decoding import decode
from efir.pipeline.media.resampling import resample
from efir.pipeline.media.source import Source, unreadable
from efir.pipeline.media.timeline import Timeline
from efir.transcript import Media, Omission


class MediaReader:
    """One pass over a file's audio. `track` (among the audio tracks) and `channel` count from 1."""

    def __init__(
        self, path: Path, detect_speech: DetectSpeech, *, track: int | None = None, channel: int | None = None
    ) -> None:
        self._source = Source.from_path(path)
        self._detect_speech = detect_speech
        self._samples = 0
        with ExitStack() as stack:
            self._container = container = stack.enter_context(self._source.open())
            self._stream, self._unused = self._choose(track, channel)
            self.media = Media(
                name=os.fsencode(path.name).decode(errors="replace"),
                track=container.streams.audio.index(self._stream) + 1,
                channel=channel,
                start_timecode=facts.start_timecode(container, self._stream),
                frame_rate=facts.frame_rate(container),
                air_time=facts.air_time(container.metadata),
            )
            estimated_s = length.estimated_s(self._source, container)
            self.declared_ms = round(estimated_s * 1000) if estimated_s else None  # for progress bars only
            self._timeline = Timeline(container, length.promised_s(self._source, container, self._stream))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def blocks(self) -> Iterator[Samples]:
        """Consecutive blocks of a few seconds. Sample n lies at n / 16000 s on the media's own timeline."""
        events = decode(self._source, self._container, self._stream, self._choose_stand_in)
        try:
            for block in mix(resample(self._timeline.place(events)), self._detect_speech, self.media.channel):
                self._samples += len(block)
                yield block
        except OSError as error:
            raise unreadable(error) from error
        if not self._samples:
            raise MediaError("no audio could be decoded")

    @property
    def duration_ms(self) -> int:
        """Complete once `blocks` is exhausted."""
        return self._samples // SAMPLES_PER_MS

    @property
    def missed(self) -> tuple[Omission, ...]:
        """Complete once `blocks` is exhausted."""
        unused = (Omission("unused_track", 0, self.duration_ms, detail) for detail in self._unused)
        return (*unused, *self._timeline.missed)

    def _choose(self, track: int | None, channel: int | None) -> tuple[AudioStream, list[str]]:
        """The stream to read, and a line on each of the others."""
        streams = self._container.streams.audio
        if not streams:
            raise MediaError("no audio track")
        if track is not None and not 1 <= track <= len(streams):
            raise MediaError(f"no track {track}: the file has {counted(len(streams), 'audio track')}")
        stream, unused = streams[0], []
        if len(streams) > 1:
            try:
                heard = tracks.listen(self._source, streams, self._detect_speech)
            except OSError as error:
                raise unreadable(error) from error
            stream = streams[track - 1] if track else tracks.best(streams, heard)
            unused = [tracks.describe(s, n, heard[s.index]) for n, s in enumerate(streams, 1) if s is not stream]
        if stream.codec_context is None:
            raise MediaError("no audio could be decoded: its codec is not supported")
        channels = stream.codec_context.layout.nb_channels  # 0 until a late track's first packet
        if channel is not None and not 1 <= channel <= (channels or channel):
            number = streams.index(stream) + 1
            raise MediaError(f"no channel {channel}: track {number} has {counted(channels, 'channel')}")
        return stream, unused

    def _choose_stand_in(self, part: Source, streams: Sequence[AudioStream]) -> AudioStream:
        if len(streams) == 1:
            return streams[0]
        return tracks.best(streams, tracks.listen(part, streams, self._detect_speech))
