"""What a WAV header says of its samples. FFmpeg quietly fits that to the size of the file."""

import struct
from collections.abc import Callable
from typing import NamedTuple

# Programs that write a WAV to a pipe give it a length just under 2 or 4 GiB.
PLACEHOLDER_SIZES = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))


class WavData(NamedTuple):
    start: int
    size: int  # 0 where the header does not know
    bytes_per_s: int


def wav_data(read: Callable[[int, int], bytes]) -> WavData | None:
    """`read` takes an offset and a size. None if the file is not a WAV or RF64."""
    if read(8, 4) != b"WAVE":
        return None
    offset, bytes_per_s, long_size = 12, 0, 0
    while any(chunk := read(offset, 24)) and len(chunk) >= 8:
        name, size = struct.unpack_from("<4sI", chunk)
        if name == b"ds64":
            long_size = int.from_bytes(chunk[16:24], "little")
        elif name == b"fmt ":
            bytes_per_s = int.from_bytes(chunk[16:20], "little")
        elif name == b"data":
            known = not any(size in sizes for sizes in PLACEHOLDER_SIZES)
            return WavData(offset + 8, long_size or size * known, bytes_per_s)
        offset += 8 + size + size % 2
    return None
