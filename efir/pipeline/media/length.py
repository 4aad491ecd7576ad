"""How long a file says it is. FFmpeg's duration is often a guess from the bit rate, which proves nothing."""

import re
import struct

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from efir.pipeline.media.source import Source, format_of
from efir.pipeline.media.wav import wav_data

TRACK_LENGTH_IN_HEADER = {"aiff", "ape", "flac", "mov", "mxf", "ogg", "wv"}  # for Ogg, in its last page
MP3_HEADER = re.compile(rb"(?:(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}|VBRI.{6})(?P<size>.{4})", re.DOTALL)
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
FLV_SIZE = re.compile(rb"\0\x08filesize\0(.{8})", re.DOTALL)  # a number in onMetaData
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
ASF_FIELDS = struct.Struct("<24xQ16xQ8xQI")  # bytes, play time in 100 ns, preroll in ms, flags
ASF_BROADCAST = 1  # the flag under which the other fields mean nothing
HEAD_BYTES = 2**16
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
    if kind == "flv":
        return estimated_s(source, container) if _flv_size(source) > source.size else None
    if kind == "avi":  # `duration` is scaled down to the bytes that are left
        return _credible(float(stream.frames * (stream.time_base or 0))) if _avi_size(source) > source.size else None
    if kind == "asf":
        return _asf_promised_s(source)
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


def _flv_size(source: Source) -> float:
    match = FLV_SIZE.search(source.read(0, HEAD_BYTES))
    return float(struct.unpack(">d", match[1])[0]) if match else 0


def _avi_size(source: Source) -> int:
    """Past a gigabyte, an AVI is a row of RIFF chunks. One that was written to a pipe has no size."""
    end = 0
    while (head := source.read(end, 8)).startswith(b"RIFF") and head[4:] != b"\xff" * 4:
        end += 8 + int.from_bytes(head[4:], "little")
    return end


def _asf_promised_s(source: Source) -> float | None:
    fields = source.read(0, HEAD_BYTES).partition(ASF_FILE_PROPERTIES)[2]
    if len(fields) < ASF_FIELDS.size:
        return None
    size, play_time, preroll_ms, flags = ASF_FIELDS.unpack_from(fields)
    return _credible(play_time / 1e7 - preroll_ms / 1000) if size > source.size and not flags & ASF_BROADCAST else None
