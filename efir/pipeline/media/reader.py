"""The order of the steps: open, choose a track, decode, place, resample, mix."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from av.audio.stream import AudioStream

from efir.audio import SAMPLES_PER_MS, Samples
from efir.errors import MediaError, counted
from efir.pipeline.media import facts, length, tracks
from efir.pipeline.media.channels import DetectSpeech, mix
from efir.pipeline.media.decoding import Event, check_decodable, decode
from efir.pipeline.media.resampling import resample
from efir.pipeline.media.source import Source
from efir.pipeline.media.timeline import Timeline
from efir.textfile import readable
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
                name=readable(path.name),
                track=container.streams.audio.index(self._stream) + 1,
                channel=channel,
                start_timecode=facts.start_timecode(container, self._stream),
                frame_rate=facts.frame_rate(container),
                air_time=facts.air_time(container.metadata),
            )
            estimated_s = length.estimated_s(self._source, container)
            self.declared_ms = round(estimated_s * 1000) if estimated_s else None  # for progress bars only
            promised_s = length.promised_s(self._source, container, self._stream)
            self._timeline = Timeline(container, promised_s, self._source.size)
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def blocks(self) -> Iterator[Samples]:
        """Consecutive blocks of a few seconds. Sample n lies at n / 16000 s on the media's own timeline."""
        for block in mix(resample(self._timeline.place(self._events())), self._detect_speech, self.media.channel):
            self._samples += len(block)
            yield block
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

    def _events(self) -> Iterator[Event]:
        yield from decode(self._source, self._container, self._stream, self._choose_stand_in)
        self._resources.close()  # tells of a failed read, before that can pass for the end of the audio

    def _choose(self, track: int | None, channel: int | None) -> tuple[AudioStream, list[str]]:
        """The stream to read, and a line on each of the others."""
        streams = self._container.streams.audio
        if not streams:
            raise MediaError("no audio track")
        if track is not None and not 1 <= track <= len(streams):
            raise MediaError(f"no track {track}: the file has {counted(len(streams), 'audio track')}")
        stream, unused = streams[0], []
        if len(streams) > 1:
            heard = tracks.listen(self._source, streams, self._detect_speech)
            stream = streams[track - 1] if track else tracks.best(streams, heard)
            unused = [tracks.describe(s, n, heard[s.index]) for n, s in enumerate(streams, 1) if s is not stream]
        check_decodable(stream)
        channels = stream.codec_context.layout.nb_channels  # 0 until a late track's first packet
        if channel is not None and not 1 <= channel <= (channels or channel):
            number = streams.index(stream) + 1
            raise MediaError(f"no channel {channel}: track {number} has {counted(channels, 'channel')}")
        return stream, unused

    def _choose_stand_in(self, part: Source, streams: Sequence[AudioStream]) -> AudioStream:
        if len(streams) == 1:
            return streams[0]
        return tracks.best(streams, tracks.listen(part, streams, self._detect_speech))
