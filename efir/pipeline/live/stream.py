"""A stream's audio, in short blocks as it arrives."""

from collections.abc import Iterator
from contextlib import ExitStack

import av
from av.container import InputContainer
from av.stream import Discard

from efir.audio import Samples
from efir.errors import MediaError, OptionError
from efir.pipeline.media.channels import WINDOW, DetectSpeech, mix
from efir.pipeline.media.decoding import MAX_DEMUX_ERRORS, UNTIMED_FORMATS, Damage, Event, check_decodable, frames
from efir.pipeline.media.resampling import resample
from efir.pipeline.media.source import FORMATS, format_of
from efir.pipeline.media.timeline import Timeline
from efir.settings import Settings

SCHEMES = ("http", "https", "rtmp", "rtmps", "rtsp", "rtp", "srt", "tcp", "udp")
SILENT_S = 20  # a source that sends nothing for this long has gone
STALLED_S = 60  # for one that sends, but no media; HTTP has given up reconnecting by then
BATCH_S = 0.05


def checked_url(url: str) -> str:
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() not in SCHEMES:
        raise OptionError(f"give a URL ({', '.join(SCHEMES)}) or pipe the stream in; a file goes to `efir transcribe`")
    return f"{scheme.lower()}://{rest}"


class LiveStream:
    """With no URL, it is standard input. A playlist may lead to other addresses, and never to a file."""

    def __init__(self, url: str | None, settings: Settings) -> None:
        self._channel = settings.channel
        options = {
            "protocol_whitelist": ",".join([*SCHEMES, "tls", "crypto"]) if url else "pipe",
            "format_whitelist": FORMATS + ",hls,rtsp,rtp,sdp" * bool(url),
            "analyzeduration": "500000",
            "probesize": "500000",
            "fflags": "-genpts",  # it can hold packets back without limit
            "rw_timeout": str(SILENT_S * 10**6),
        }
        if url and url.startswith("http"):
            options |= {"reconnect": "1", "reconnect_streamed": "1", "reconnect_delay_max": str(SILENT_S)}
        try:
            self._container: InputContainer = av.open(
                url or "pipe:0",
                container_options=options,
                timeout=STALLED_S if url else None,
            )
        except av.FFmpegError as error:  # its message holds the URL, and that may hold a password
            raise MediaError(f"cannot open the stream: {_cause(error)}") from None
        tracks, number = self._container.streams.audio, settings.track or 1
        with ExitStack() as on_refusal:
            on_refusal.enter_context(self._container)
            if number > len(tracks):
                raise MediaError(f"the stream has no audio track {number}")
            self._track = tracks[number - 1]
            check_decodable(self._track)
            on_refusal.pop_all()
        if format_of(self._container) == "hls":  # or every variant of the picture is downloaded
            for stream in self._container.streams:
                stream.discard = Discard.default if stream is self._track else Discard.all
        self.timeline = Timeline(self._container, None)

    def blocks(self, detect_speech: DetectSpeech) -> Iterator[Samples]:
        """Until the stream ends. If it breaks off, the last of its audio comes before the error."""
        faults: list[av.FFmpegError] = []
        placed = self.timeline.place(self._events(faults), lookahead=1)
        block = None
        with self._container:
            for block in mix(resample(placed, BATCH_S), detect_speech, self._channel, block=2 * WINDOW):
                yield block
        if faults:
            raise MediaError(f"the stream broke off: {_cause(faults[0])}")
        if block is None:
            raise MediaError("no audio in the stream could be decoded")

    def _events(self, faults: list[av.FFmpegError]) -> Iterator[Event]:
        tick_s = 0.0 if format_of(self._container) in UNTIMED_FORMATS else float(self._track.time_base or 0)
        errors = 0
        while not faults:
            try:
                for packet in self._container.demux(self._track):
                    errors = 0
                    decoded = frames(self._track, packet, tick_s)
                    if decoded is None:
                        yield Damage(float((packet.duration or 0) * (self._track.time_base or 0)))
                    yield from decoded or ()
                return
            except av.FFmpegError as error:
                errors += 1
                if not isinstance(error, av.InvalidDataError) or errors >= MAX_DEMUX_ERRORS:
                    faults.append(error)
            except IndexError:  # at the end, PyAV trips over streams that appeared after it was opened
                return


def _cause(error: av.FFmpegError) -> str:
    return f"no media came for {STALLED_S} s" if isinstance(error, av.ExitError) else str(error.strerror).lower()
