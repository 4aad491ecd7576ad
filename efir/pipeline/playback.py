"""The copy that a browser plays. It is made from the samples that were transcribed, so both have one timeline."""

import io
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Self

import av
import numpy as np

from efir.audio import SAMPLE_RATE, Samples
from efir.errors import MissingError, writing_to
from efir.kb import Archive
from efir.kb.media_store import MediaStore, Playback
from efir.kb.originals import Original, original_of
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero
from efir.transcript import Media

PEAKS_A_SECOND = 50
BIT_RATE = 32_000
_OPUS = {"compression_level": "0", "frame_duration": "60"}  # the least effort, in a third as many packets
_SAMPLES_A_PEAK = SAMPLE_RATE // PEAKS_A_SECOND
_making: defaultdict[int, Lock] = defaultdict(Lock)


class PlaybackWriter:
    """Opus in WebM, whose packets carry their own times; a byte for each peak, from 0 to 255."""

    def __init__(self) -> None:
        with writing_to(tempfile.gettempdir()):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            self._container = av.open(self._file, "w", "webm")
        self._stream = self._container.add_stream("libopus", SAMPLE_RATE, _OPUS, layout="mono")
        self._stream.cctx.bit_rate = BIT_RATE
        self._peaks, self._rest, self._samples = io.BytesIO(), np.zeros(0, np.float32), 0

    def add(self, samples: Samples) -> None:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "flt", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._samples
        self._samples += len(samples)
        with writing_to(tempfile.gettempdir()):
            self._container.mux(self._stream.encode(frame))
        levels = np.concatenate([self._rest, np.abs(samples)])
        whole = len(levels) - len(levels) % _SAMPLES_A_PEAK
        peaks, self._rest = levels[:whole].reshape(-1, _SAMPLES_A_PEAK).max(axis=1), levels[whole:]
        self._peaks.write(np.round(np.minimum(peaks, 1) * 255).astype(np.uint8).tobytes())

    def keep(self, store: MediaStore, sha256: str, media: Media) -> None:
        with writing_to(tempfile.gettempdir()):
            self._container.mux(self._stream.encode(None))
            self._container.close()
        playback = store.playback(sha256, media)
        for content, path in ((self._peaks, playback.peaks), (self._file, playback.audio)):  # audio last: it marks both
            content.seek(0)
            store.put(content, path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError), self._file:
            self._container.close()


def playback_of(archive: Archive, recording_id: int) -> Playback:
    """Made now from the media, if no batch run made it."""
    original = original_of(archive.database, recording_id)
    playback = archive.media.playback(original.source.sha256, original.media)
    with _making[recording_id], original.named_in_faults():
        if not all(path.is_file() for path in playback):
            archive.media.check(original.source.path)
            _make(original, archive.media)
            if not archive.catalogue.holder(original.source.sha256):
                archive.media.erase(original.source.sha256)
                raise MissingError(f"recording {recording_id} was removed meanwhile")
    return playback


def unkept_playback(original: Original) -> bytes:
    """For audio that is not the archive's to keep."""
    with writing_to(tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder, original.named_in_faults():
        _make(original, store := MediaStore(Path(folder)))
        return store.playback(original.source.sha256, original.media).audio.read_bytes()


def _make(original: Original, store: MediaStore) -> None:
    media = original.media
    with PlaybackWriter() as writer:
        # The reader is closed first: that tells of an outage, which must not leave half a copy.
        with MediaReader(original.checked_path(), Silero(), track=media.track, channel=media.channel) as reader:
            for block in reader.blocks():
                writer.add(block)
        writer.keep(store, original.source.sha256, media)
