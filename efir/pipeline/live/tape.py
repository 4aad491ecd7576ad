"""Records a stream with its words, and files it in the archive."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import av
import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from efir.audio import SAMPLE_RATE, SAMPLES_PER_MS, Samples
from efir.diarization.protocol import Diarizer, Segment
from efir.errors import writing_to
from efir.kb import Archive
from efir.kb.source import Source, Stamp
from efir.pipeline.speakers import assign_speakers
from efir.pipeline.utterances import Utterance
from efir.postprocessor.turns import paragraphs
from efir.transcript import UNDETERMINED, Media, Omission, Provenance, Transcript, Turn, Word


class Tape:
    """One recording's worth of a stream, from `start_ms`. FLAC that a kill cuts short can still be read."""

    def __init__(self, archive: Archive, start_ms: int, aired: datetime) -> None:
        self._archive, self.start_ms, self._aired, self._samples = archive, start_ms, aired, 0
        self.words: list[Word] = []
        self.segments: list[Segment] = []
        self._path = archive.media.live / f"live {aired:%Y-%m-%d %H-%M-%S}.{os.getpid()}-{start_ms}"
        with writing_to(self._path.parent):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._lock = FileLock(f"{self._path}.lock", thread_local=False)
            self._lock.acquire()
            self._container = av.open(self._path.open("wb", buffering=0), "w", "flac")
        self._stream = self._container.add_stream("flac", SAMPLE_RATE, layout="mono")

    @property
    def duration_ms(self) -> int:
        return self._samples // SAMPLES_PER_MS

    def add(self, samples: Samples) -> None:
        if len(samples):
            frame = av.AudioFrame.from_ndarray(np.round(samples * 32767).astype(np.int16)[None], "s16", "mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, self._samples
            self._samples += len(samples)
            with writing_to(self._path.parent):
                self._container.mux(self._stream.encode(frame))

    def file(
        self,
        diarizer: Diarizer | None,
        count: int | None,
        missed: Sequence[Omission],
        provenance: Provenance,
        facts: dict[str, str],
    ) -> int | None:
        """Returns the recording's id, unless no audio came. Who is who is settled only now."""
        with writing_to(self._path.parent):
            self._container.mux(self._stream.encode(None))
            self._container.close()
        words = [word.shifted(-self.start_ms) for word in self.words]
        segments = [one._replace(span=one.span.shifted(-self.start_ms)) for one in self.segments]
        stretches, speakers = assign_speakers(
            [Utterance(words, segments, [], None)], diarizer if segments else None, count
        )
        turns = paragraphs(Turn(one.speaker, UNDETERMINED, one.words) for one in stretches)
        end_ms = self.start_ms + self.duration_ms
        own = tuple(
            replace(one, start_ms=one.start_ms - self.start_ms, end_ms=min(one.end_ms, end_ms) - self.start_ms)
            for one in missed
            if self.start_ms <= one.start_ms < end_ms
        )
        recording_id = None
        if self._samples:
            air_time = self._aired.isoformat(timespec="seconds")
            source, _ = _taken_in(self._archive, self._path, facts | {"air_time": air_time})
            media = Media(source.path.name, air_time=air_time)
            recording_id = self._archive.store(
                source, Transcript(self.duration_ms, turns, own, media, provenance, speakers)
            )
        _discard(self._path, self._lock)
        return recording_id


def recover(archive: Archive) -> list[int]:
    """Queues the audio that killed runs left, and returns its recordings."""
    found = []
    for path in (path for path in archive.media.live.glob("live *") if path.suffix != ".lock"):
        with suppress(Timeout, FileNotFoundError), FileLock(f"{path}.lock", blocking=False) as lock:
            found += [_taken_in(archive, path, {})[1]] if path.stat().st_size else []
            _discard(path, lock)
    return found


def _taken_in(archive: Archive, path: Path, facts: dict[str, str]) -> tuple[Source, int]:
    with archive.media.upload(f"{path.stem}.flac") as upload, path.open("rb") as file:
        shutil.copyfileobj(file, upload)
        source = upload.keep()
    return source, archive.catalogue.register(source, Stamp.of(source.path), facts)


def _discard(path: Path, lock: BaseFileLock) -> None:
    path.unlink()
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
