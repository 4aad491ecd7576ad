"""Cuts a stretch of a recording's audio."""

import io
import os
import wave
from pathlib import Path

import numpy as np
from sqlalchemy import select

from efir.audio import SAMPLE_RATE, SAMPLES_PER_MS
from efir.errors import MediaError, OptionError, StorageError
from efir.kb.database import Database
from efir.kb.schema import recordings, transcripts
from efir.kb.source import Source
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero
from efir.transcript import Media, Span, clock


def clip_recording(database: Database, recording_id: int, span: Span, margin_ms: int = 0) -> bytes:
    """A WAV file of the track and channel that were transcribed. The margins stop at the recording's ends."""
    shown = select(recordings.c.path, recordings.c.sha256, transcripts.c.media, transcripts.c.duration_ms).join_from(
        recordings, transcripts, recordings.c.transcript_id == transcripts.c.id
    )
    with database.transaction() as connection:
        row = connection.execute(shown.where(recordings.c.id == recording_id)).first()
    if row is None:
        raise StorageError(f"the archive has no transcript of a recording {recording_id}; see `efir status`")
    if span.duration_ms < 0 or span.duration_ms + margin_ms <= 0:
        raise OptionError("a clip must end after it starts")
    if span.start_ms >= row.duration_ms:
        raise OptionError(f"recording {recording_id} ends at {clock(row.duration_ms)}")
    path, wider = Path(os.fsdecode(row.path)), Span(max(0, span.start_ms - margin_ms), span.end_ms + margin_ms)
    try:
        if Source.from_file(path).sha256 != row.sha256:
            raise MediaError("has changed since it was transcribed")
        return _as_wav(path, Media(**row.media), wider)
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error


def _as_wav(path: Path, media: Media, span: Span) -> bytes:
    """Reads from the file's start: after a gap or a jump in the timestamps, a seek would land on other words."""
    start, end = span.start_ms * SAMPLES_PER_MS, span.end_ms * SAMPLES_PER_MS
    content, at = io.BytesIO(), 0
    with (
        MediaReader(path, Silero(), track=media.track, channel=media.channel) as reader,
        wave.open(content, "wb") as wav,
    ):
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for block in reader.blocks():
            part = block[max(0, start - at) : end - at]
            wav.writeframes(np.round(np.clip(part, -1, 1) * 32767).astype(np.int16).tobytes())
            if (at := at + len(block)) >= end:
                break
    return content.getvalue()
