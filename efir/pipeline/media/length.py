"""How long a file says it is. FFmpeg's duration is often a guess from the bit rate, which proves nothing."""

import re

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from efir.pipeline.media.source import Source, format_of
from efir.pipeline.media.wav import wav_data

TRACK_LENGTH_IN_HEADER = {"aiff", "ape", "flac", "mov", "mxf", "ogg", "wv"}  # for Ogg, in its last page
MP3_HEADER = re.compile(rb"(?:(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}|VBRI.{6})(?P<size>.{4})", re.DOTALL)
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
LONGEST_S = 14 * 86_400  # a header that says more is damaged


def estimated_s(source: Source, container: InputContainer) -> float | None:
    """The best guess, right or not."""
    if format_of(container) in ("mpegts", "mpeg"):
        with source.open(look_at_end=True) as whole:
            duration = whole.duration
    else:
        duration = container.duration
    if source.overflows_wav() and (data := wav_data(source.read)) and data.bytes_per_s:
        return _credible((source.size - data.start) / data.bytes_per_s)
    return _credible((duration or 0) / av.time_base)


def promised_s(source: Source, container: InputContainer, stream: AudioStream) -> float | None:
    """The length of audio that a header vouches for, if any does."""
    kind = format_of(container)
    if kind == "wav" and (data := wav_data(source.read)) and data.bytes_per_s:
        return _credible(data.size / data.bytes_per_s) if data.start + data.size > source.size else None
    if kind == "matroska":
        # The one duration is the longest track's, so it counts only if bytes are missing too.
        return estimated_s(source, container) if _matroska_size(source) > source.size else None
    if kind in TRACK_LENGTH_IN_HEADER or (kind == "mp3" and _mp3_size(source) > source.size):
        return _credible(float((stream.duration or 0) * (stream.time_base or 0)))
    return None


def _credible(length_s: float) -> float | None:
    return length_s if 0 < length_s <= LONGEST_S else None


def id3_size(head: bytes) -> int:
    """The size of the ID3v2 tag that `head` starts with, or 0."""
    if len(head) < 10 or not head.startswith(b"ID3"):
        return 0
    return 10 + sum((byte & 0x7F) << shift for byte, shift in zip(head[6:10], (21, 14, 7, 0), strict=True))


def _mp3_size(source: Source) -> int:
    """By the Xing or VBRI header, which gives FFmpeg the number of frames too."""
    offset = 0
    while size := id3_size(source.read(offset, 10)):
        offset += size
    match = MP3_HEADER.search(source.read(offset, 64))
    return offset + int.from_bytes(match["size"]) if match else 0


def _matroska_size(source: Source) -> int:
    field = source.read(0, 256).partition(MATROSKA_SEGMENT)[2]
    if not field or not field[0]:
        return 0
    width = 9 - field[0].bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(field[:width]) & unknown
    return 0 if size == unknown else size
