"""FLAC files joined end to end. FFmpeg reads them all by the first one's header, and so drops or stretches audio."""

import re
from itertools import pairwise

from efir.pipeline.media.source import Source

START = re.compile(rb"fLaC[\0\x80]\0\0\x22")  # the mark, and the head of STREAMINFO
START_BYTES = 8
STEP_BYTES = 2**20


def flac_parts(source: Source) -> list[Source]:
    starts = [
        offset + match.start()
        for offset in range(0, source.size, STEP_BYTES)
        for match in START.finditer(source.read(offset, STEP_BYTES + START_BYTES - 1))
    ]
    return [source.part(start, end, "flac") for start, end in pairwise([*starts, source.size])]
