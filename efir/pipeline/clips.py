"""Cuts a stretch of a recording's audio."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np

from efir.audio import SAMPLE_RATE, SAMPLES_PER_MS, Samples
from efir.errors import MediaError, OptionError
from efir.kb.database import Database
from efir.kb.media_store import MediaStore
from efir.kb.originals import Original, original_of
from efir.kb.source import is_there
from efir.pipeline.importing.pairing import SUFFIXES
from efir.pipeline.media import MediaReader
from efir.pipeline.media.seeking import sought
from efir.pipeline.speech import Silero
from efir.transcript import Media, Span, clock

NEAR_START_MS = 20_000  # decoding this much is as quick as seeking
LONGEST_SOUGHT_MS = 1_800_000  # a longer clip is not held as floats


def clip_recording(
    database: Database, recording_id: int, span: Span, margin_ms: int = 0, store: MediaStore | None = None
) -> bytes:
    """A WAV file of the track and channel that were transcribed. The margins stop at the recording's ends.

    The playback copy in `store` serves where the recording itself cannot be sought.
    """
    original = original_of(database, recording_id)
    if (path := original.source.path).suffix.lower() in SUFFIXES and original.stamp is None:
        raise MediaError(f"recording {recording_id} has no media; import {path.name} again with --media")
    if span.duration_ms < 0 or span.duration_ms + margin_ms <= 0:
        raise OptionError("a clip must end after it starts")
    if span.start_ms >= original.duration_ms:
        raise OptionError(f"recording {recording_id} ends at {clock(original.duration_ms)}")
    wider = Span(max(0, span.start_ms - margin_ms), span.end_ms + margin_ms)
    try:
        pcm = _cut(original, wider, store)
    except MediaError as error:
        advice = "" if is_there(path) else "; if it has moved, `efir ingest` its new folder"
        raise MediaError(f"{path}: {error}{advice}") from error
    return _header(len(pcm) // 2) + pcm


def write_whole(original: Original, file: IO[bytes]) -> None:
    """A WAV of exactly the transcript's length, which lets its header go down a pipe first."""
    media, left = original.media, original.duration_ms * SAMPLES_PER_MS
    with (
        original.named_in_faults(),
        MediaReader(original.checked_path(), Silero(), track=media.track, channel=media.channel) as reader,
    ):
        file.write(_header(left))
        for block in reader.blocks():
            file.write(_pcm(block[:left]))
            left = max(0, left - len(block))
        file.write(bytes(2 * left))


def _header(samples: int) -> bytes:
    size = min(2 * samples, 2**32 - 37)  # from 37 hours, readers must go by the end of the data
    layout = (1, 1, SAMPLE_RATE, 2 * SAMPLE_RATE, 2, 16)  # PCM, channels, samples and bytes a second, bytes, bits
    return struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", 16, *layout, b"data", size)


def _pcm(samples: Samples) -> bytes:
    return np.round(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def _cut(original: Original, span: Span, store: MediaStore | None) -> bytes:
    path, media, detector = original.checked_path(), original.media, Silero()
    if span.start_ms > NEAR_START_MS and span.duration_ms < LONGEST_SOUGHT_MS:
        # After a gap or a jump in the timestamps, a seek would land on other words.
        is_whole = not any(omission.kind in ("gap", "damaged") for omission in original.missed)
        if is_whole and (samples := sought(path, media, span, detector, original.duration_ms)) is not None:
            return _pcm(samples)
        if store:
            copy = store.playback(original.source.sha256, media).audio
            within = Span(span.start_ms, min(span.end_ms, original.duration_ms))  # Opus pads the end
            with suppress(MediaError):  # there may be none
                if (samples := sought(copy, Media(), within, detector)) is not None:
                    return _pcm(samples)
    return _from_start(path, media, span, detector)


def _from_start(path: Path, media: Media, span: Span, detector: Silero) -> bytes:
    start, end = span.start_ms * SAMPLES_PER_MS, span.end_ms * SAMPLES_PER_MS
    parts, at = [], 0
    with MediaReader(path, detector, track=media.track, channel=media.channel) as reader:
        for block in reader.blocks():
            parts.append(_pcm(block[max(0, start - at) : end - at]))
            if (at := at + len(block)) >= end:
                break
    return b"".join(parts)
