"""A stream's audio, in short blocks as it arrives."""

from collections.abc import Iterator

import av
from av.container import InputContainer

from efir.audio import Samples
from efir.errors import MediaError, OptionError
from efir.pipeline.media.channels import WINDOW, DetectSpeech, mix
from efir.pipeline.media.decoding import Damage, Decoded, Event, frames
from efir.pipeline.media.resampling import resample
from efir.pipeline.media.source import FORMATS
from efir.pipeline.media.timeline import Timeline
from efir.settings import Settings

SCHEMES = ("http", "https", "rtmp", "rtmps", "rtsp", "rtp", "srt", "tcp", "udp")
SILENT_S = 20  # a source that sends nothing for this long has gone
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
            "rw_timeout": str(SILENT_S * 10**6),
        }
        if url and url.startswith("http"):
            options |= {"reconnect": "1", "reconnect_streamed": "1", "reconnect_delay_max": str(SILENT_S)}
        try:
            self._container: InputContainer = av.open(
                url or "pipe:0", container_options=options, metadata_errors="replace"
            )
        except av.FFmpegError as error:  # its message holds the URL, and that may hold a password
            raise MediaError(f"cannot open the stream: {str(error.strerror).lower()}") from None
        tracks, number = self._container.streams.audio, settings.track or 1
        if number > len(tracks) or tracks[number - 1].codec_context is None:
            raise MediaError(f"the stream has no audio track {number} that can be decoded")
        self._track = tracks[number - 1]
        self.timeline = Timeline(self._container, None)

    def blocks(self, detect_speech: DetectSpeech) -> Iterator[Samples]:
        """Until the stream ends. If it breaks off, the last of its audio comes before the error."""
        faults: list[av.FFmpegError] = []
        placed = self.timeline.place(self._events(faults), lookahead=1)
        with self._container:
            yield from mix(resample(placed, BATCH_S), detect_speech, self._channel, block=2 * WINDOW)
        if faults:
            raise MediaError(f"the stream broke off: {str(faults[0].strerror).lower()}")

    def _events(self, faults: list[av.FFmpegError]) -> Iterator[Event]:
        tick_s = float(self._track.time_base or 0)
        try:
            for packet in self._container.demux(self._track):
                if (decoded := frames(self._track, packet)) is None:
                    yield Damage((packet.duration or 0) * tick_s)
                for frame in decoded or ():
                    yield Decoded(
                        frame, None if frame.pts is None else frame.pts * tick_s, frame.samples / frame.sample_rate
                    )
        except av.FFmpegError as error:
            faults.append(error)
        except IndexError:  # at the end, PyAV trips over streams that appeared after it was opened
            pass
