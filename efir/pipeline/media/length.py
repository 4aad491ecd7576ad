"""How long a file says it is. FFmpeg's duration is often a guess from the bit rate, which proves nothing."""

import re
import struct

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from efir.pipeline.media.source import Source, format_of

TRACK_LENGTH_IN_HEADER = {"aiff", "ape", "flac", "mov", "mxf", "wv"}
# Programs that write a WAV to a pipe give it a length just under 2 or 4 GiB.
PLACEHOLDER_SIZES = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))
MP3_HEADER = re.compile(rb"(?:(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}|VBRI.{6})(?P<size>.{4})", re.DOTALL)
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def estimated_s(source: Source, container: InputContainer) -> float | None:
    """FFmpeg's figure, right or not."""
    if format_of(container) in ("mpegts", "mpeg"):
        with source.open(look_at_end=True) as whole:
            duration = whole.duration
    else:
        duration = container.duration
    return duration / av.time_base if duration and duration > 0 else None


def promised_s(source: Source, container: InputContainer, stream: AudioStream) -> float | None:
    """The length of audio that a header vouches for, if any does."""
    kind = format_of(container)
    if kind == "wav":
        return _wav_length_s(source)
    if kind == "matroska":
        # The one duration is the longest track's, so it counts only if bytes are missing too.
        return estimated_s(source, container) if _matroska_size(source) > source.size else None
    if kind in TRACK_LENGTH_IN_HEADER or (kind == "mp3" and _mp3_size(source) > source.size):
        return float(stream.duration * stream.time_base) if stream.duration and stream.time_base else None
    return None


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


def _wav_length_s(source: Source) -> float | None:
    offset, bytes_per_s, long_size = 12, 0, 0
    while len(chunk := source.read(offset, 24)) >= 8:
        name, size = struct.unpack_from("<4sI", chunk)
        if name == b"ds64":
            long_size = int.from_bytes(chunk[16:24], "little")
        elif name == b"fmt ":
            bytes_per_s = int.from_bytes(chunk[16:20], "little")
        elif name == b"data":
            size = long_size or (0 if any(size in sizes for sizes in PLACEHOLDER_SIZES) else size)
            return size / bytes_per_s if bytes_per_s and offset + 8 + size > source.size else None
        elif not name.isalnum() and not size:
            break
        offset += 8 + size + size % 2
    return None


def _matroska_size(source: Source) -> int:
    field = source.read(0, 256).partition(MATROSKA_SEGMENT)[2]
    if not field or not field[0]:
        return 0
    width = 9 - field[0].bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(field[:width]) & unknown
    return 0 if size == unknown else size
