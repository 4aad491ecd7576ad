"""Packets to frames, carrying on past damage and past a change of track."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from operator import attrgetter
from typing import Any, NamedTuple

import av
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard

from efir.errors import MediaError
from efir.pipeline.media.flac import flac_parts
from efir.pipeline.media.length import id3_size
from efir.pipeline.media.source import Source, format_of

# These carry no timestamps. FFmpeg makes some up, but wrongly after damage or a change of rate.
UNTIMED_FORMATS = {"aac", "ac3", "eac3", "mp3", "wav"}
SYNC_BYTES = {"mp1": 0xFF, "mp2": 0xFF, "mp3": 0xFF, "ac3": 0x0B, "eac3": 0x0B}
# One decoder reads the whole family, and FFmpeg tells the members apart only after some packets.
FAMILIES = {"mp1": "MPEG audio", "mp2": "MPEG audio", "mp3": "MPEG audio", "ac3": "AC-3", "eac3": "AC-3"}
# MP3 is left out: some encoders write wrong checksums on good audio.
CHECKSUMMED_CODECS = {"ac3", "eac3", "flac"}
RATES = range(4_000, 1_536_001)  # Hz. By a damaged header, a second of audio could last for days
MAX_DEMUX_ERRORS = 1000  # in a row; a demuxer that fails this often is no longer moving
USUAL_BIT_RATE = 128_000
LOWEST_BIT_RATE = 8_000  # of MP3; a damaged header may claim less
BREAK_S = 0.5  # a smaller step of the clock cannot hide a word on another track
TS_PACKET_BYTES = 188
OGG_LINK = b"OggS\0\2"  # the first page of a stream
OGG_REACH_BYTES = 3 * 2**16  # pages are under 64 KiB
TABLE_PERIOD_S = 0.5  # DVB repeats the list of tracks at least this often

Packet = av.Packet
Identity = tuple[int, str]  # PID and codec
TrackChooser = Callable[[Source, Sequence[AudioStream]], AudioStream]


class Decoded(NamedTuple):
    frame: AudioFrame
    time_s: float | None  # on the container's clock
    duration_s: float


class Damage(NamedTuple):
    """Audio that was there and could not be decoded. Its length is an estimate."""

    duration_s: float


class Handover(NamedTuple):
    """What follows comes from another stream."""

    detail: str


Event = Decoded | Damage | Handover
_DURATION_S = attrgetter("duration_s")


def packets(container: InputContainer, streams: Sequence[AudioStream]) -> Iterator[Packet[Any] | None]:
    """The packets of `streams`, with None wherever demuxing failed."""
    wanted = {stream.index for stream in streams}
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in wanted else Discard.all
    errors = 0
    while errors < MAX_DEMUX_ERRORS:
        try:
            for packet in container.demux(*streams):
                if packet.size:
                    errors = 0
                    yield packet
            return
        except IndexError:  # at the end of the file, PyAV trips over streams that appeared after it was opened
            return
        except av.FFmpegError:
            errors += 1
            yield None


def frames(stream: AudioStream, packet: Packet[Any] | None, tick_s: float = 0.0) -> list[Decoded] | None:
    """None if the packet is damaged. Without the clock's `tick_s`, the frames have no times."""
    try:
        found = stream.decode(packet)
    except av.FFmpegError:
        return None
    decoded = []
    for frame in found:
        if (rate := frame.sample_rate) not in RATES:
            return None
        if samples := frame.samples:
            decoded.append(
                Decoded(frame, frame.pts * tick_s if tick_s and frame.pts is not None else None, samples / rate)
            )
    return decoded


def check_decodable(stream: AudioStream) -> None:
    if stream.codec_context is None:
        raise MediaError("no audio could be decoded: its codec is not supported")
    if (rate := stream.codec_context.sample_rate) and rate not in RATES:  # 0 until a late track's first packet
        raise MediaError(f"the header is damaged: a sample rate of {rate} Hz is not from {RATES[0]} to {RATES[-1]}")


def decode(
    source: Source,
    container: InputContainer,
    stream: AudioStream,
    choose: TrackChooser,
    followed: tuple[Identity, ...] = (),
) -> Iterator[Event]:
    """All of one track, and in a transport stream whatever stands in for it while it is absent."""
    if format_of(container) == "flac" and len(parts := flac_parts(source)) > 1:
        yield from _link(parts[0], choose)
        for part in parts[1:]:
            yield Handover("another file is joined on")
            yield from _link(part, choose)
        return
    link = yield from _track(source, container, stream, choose, followed)
    while link:  # FFmpeg cannot follow a chained Ogg to another rate, layout or codec
        source = source.part(link, source.size, "ogg")
        yield Handover("the audio carries on in another format")
        link = yield from _link(source, choose)


def _link(part: Source, choose: TrackChooser) -> Generator[Event, None, int | None]:
    """One of the files that were joined, opened by itself."""
    with ExitStack() as stack:
        try:
            container = stack.enter_context(part.open())
            playable = [track for track in container.streams.audio if track.codec_context]
        except MediaError:
            playable = []
        if not playable:
            yield Damage(part.size / (USUAL_BIT_RATE / 8))
            return None
        return (yield from _track(part, container, choose(part, playable), choose, ()))


def _track(
    source: Source,
    container: InputContainer,
    stream: AudioStream,
    choose: TrackChooser,
    followed: tuple[Identity, ...],
) -> Generator[Event, None, int | None]:
    """Returns the offset of the link of a chained Ogg at which it had to stop."""
    link = None
    if stream.codec_context.codec.canonical_name in CHECKSUMMED_CODECS:
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
    if format_of(container) in UNTIMED_FORMATS:
        yield from _untimed(source, container, stream)
    else:
        link = yield from _timed(source, container, stream, choose, (*followed, _identity(stream)))
    yield from frames(stream, None) or ()
    return link


def _timed(
    source: Source,
    container: InputContainer,
    stream: AudioStream,
    choose: TrackChooser,
    followed: tuple[Identity, ...],
) -> Generator[Event, None, int | None]:
    transport, chained = format_of(container) == "mpegts", format_of(container) == "ogg"
    siblings = {_identity(track) for track in container.streams.audio}
    tick_s = float(stream.time_base or 0)
    unread_from, expected_s = 0, None
    lost_s: float | None = None
    page = 0
    for packet in packets(container, [stream]):
        if chained and packet is not None:
            page = packet.pos or page
        elif chained and (found := source.read(page + 1, OGG_REACH_BYTES).find(OGG_LINK)) >= 0:
            return page + 1 + found
        if packet is None or (decoded := frames(stream, packet, tick_s)) is None:
            lost_s = (lost_s or 0) + ((packet.duration or 0) * tick_s if packet else 0)
            continue
        for one in decoded:
            time_s = one.time_s
            if transport and packet.pos is not None:
                stepped = time_s is not None and expected_s is not None and abs(time_s - expected_s) > BREAK_S
                if stepped or (lost_s or 0) > BREAK_S:
                    for event in _stand_in(source.part(unread_from, packet.pos), choose, followed, siblings):
                        lost_s = None
                        yield event
                unread_from = packet.pos + TS_PACKET_BYTES
            if lost_s is not None or packet.is_corrupt:
                yield Damage(lost_s or 0)
                lost_s = None
            expected_s = None if time_s is None else time_s + one.duration_s
            yield one
    if transport:
        for event in _stand_in(source.part(unread_from, source.size), choose, followed, siblings):
            lost_s = None
            yield event
    if lost_s is not None:
        yield Damage(lost_s)
    return None


def _stand_in(
    part: Source, choose: TrackChooser, followed: tuple[Identity, ...], siblings: set[Identity]
) -> Iterator[Event]:
    """Audio on a new PID or in a new codec. PyAV is blind to both, so the bytes are opened as a file of their own."""
    with ExitStack() as stack:
        try:
            container = stack.enter_context(part.open())
        except MediaError:  # a scrap with no tables in it
            return
        present = [s for s in container.streams.audio if s.codec_context and s.start_time is not None]
        fresh = [stream for stream in present if _identity(stream) not in followed]
        # A track that merely pauses must not be patched with another language.
        if any(_identity(stream) in siblings for stream in fresh) and not _has_left(part, followed[-1]):
            fresh = [stream for stream in fresh if _identity(stream) not in siblings]
        if not fresh:
            return
        stream = choose(part, fresh)
        events = decode(part, container, stream, choose, followed)
        if first := next((event for event in events if isinstance(event, Decoded)), None):
            pid, codec = _identity(stream)
            among = f", one of {len(fresh)} new tracks" if len(fresh) > 1 else ""
            yield Handover(f"the audio carries on as {codec} on PID {pid}{among}")
            yield first
            yield from events


def _has_left(part: Source, track: Identity) -> bool:
    """Whether the programme's tables have dropped the track. The start of `part` may still hold the old ones."""
    with suppress(MediaError), part.part(part.size // 2, part.size).open(look_at_end=True) as later:
        has_tables = (later.duration or 0) > TABLE_PERIOD_S * av.time_base
        return has_tables and track not in map(_identity, later.streams.audio)
    return False


def _identity(stream: AudioStream) -> Identity:
    codec = stream.codec_context.codec.canonical_name if stream.codec_context else ""
    return stream.id, FAMILIES.get(codec, codec)


def _untimed(source: Source, container: InputContainer, stream: AudioStream) -> Iterator[Event]:
    """Without a clock, lost time is lost bytes at the bit rate so far."""
    sync = SYNC_BYTES.get(stream.codec_context.codec.canonical_name)
    good_bytes, good_s, lost_bytes = 0, 0.0, 0
    next_position, tags_end = None, 0

    def bytes_per_s() -> float:
        return (
            good_bytes / good_s if good_s else max(stream.codec_context.bit_rate or USUAL_BIT_RATE, LOWEST_BIT_RATE) / 8
        )

    adts = format_of(container) == "aac"
    for packet in _adts_packets(source) if adts else packets(container, [stream]):
        if packet is None:
            continue
        position = packet.pos if packet.pos is not None else next_position or 0
        if adts and next_position is not None and position > next_position:
            lost_bytes += max(0, position - next_position - _tags_size(source.read(next_position, 256)))
        next_position = position + packet.size
        in_sync = sync is None or memoryview(packet)[0] == sync
        if not in_sync and (size := _tags_size(bytes(packet))):
            tags_end = position + size
        decoded = frames(stream, packet) if position >= tags_end else None
        if decoded is None:
            lost_bytes += packet.size if position >= tags_end else 0
            continue
        duration_s = sum(map(_DURATION_S, decoded))
        if not in_sync:  # the decoder stepped over junk to reach a frame
            lost_bytes += max(0, packet.size - round(duration_s * bytes_per_s()))
        if lost_bytes:
            yield Damage(lost_bytes / bytes_per_s())
            lost_bytes = 0
        if in_sync and duration_s:
            good_bytes, good_s = good_bytes + packet.size, good_s + duration_s
        yield from decoded
    if lost_bytes:
        yield Damage(lost_bytes / bytes_per_s())


def _adts_packets(source: Source) -> Iterator[Packet[Any] | None]:
    """This demuxer skips junk by itself, and only unparsed packets have the true positions that show it."""
    with source.open(parse=False) as container:
        yield from packets(container, container.streams.audio)


def _tags_size(data: bytes) -> int:
    """Tags between joined files are not lost audio."""
    ape = 32 + int.from_bytes(data[12:16], "little") if data.startswith(b"APETAGEX") else 0
    id3v1 = 128 if data[ape:].startswith(b"TAG") else 0
    return ape + id3v1 + id3_size(data[ape + id3v1 :])
