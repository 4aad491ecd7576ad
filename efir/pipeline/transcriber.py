"""The order of stages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

from efir import __version__
from efir.audio import Samples, duration_ms
from efir.pipeline import coverage
from efir.pipeline.chunks import Chunk, cut_chunks
from efir.pipeline.media import MediaReader
from efir.pipeline.stages import Stages
from efir.pipeline.streams import Streams, usable_cores
from efir.postprocessor import postprocess
from efir.progress import Progress, ProgressHook, ignore_progress
from efir.recognizer.protocol import Recognizer
from efir.settings import Settings
from efir.transcript import Omission, Provenance, Span, Transcript, Word

DECODED_TOGETHER = 4  # chunks; this halves the decoder's time, and more would leave cores idle at a file's end


class _Encoded(NamedTuple):
    chunk: Chunk
    turn: Span
    state: Any


class _Heard(NamedTuple):
    words: list[Word]
    holes: list[Span]


class Transcriber:
    """Loads its models on first use and keeps them. Several threads may call `transcribe` at once."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.streams = Streams(usable_cores())
        self._stages = Stages(self.settings, self.streams.count)

    def transcribe(self, path: str | PathLike[str], progress: ProgressHook = ignore_progress) -> Transcript:
        settings, stages = self.settings, self._stages
        with MediaReader(Path(path), stages.silero, track=settings.track, channel=settings.channel) as reader:
            recognizer = stages.recognizer(progress)
            chunks = cut_chunks(_watched(reader, str(path), progress), stages.detector)
            encoded = self.streams.map(partial(_encode, recognizer), chunks)
            batches = self.streams.map(partial(_decode, recognizer), _batched(encoded))
            heard = [turn for batch in batches for turn in batch]
        progress(Progress(str(path), reader.duration_ms, reader.duration_ms, "ms"))
        unheard = [Omission("speech_without_words", *hole) for turn in heard for hole in turn.holes]
        return Transcript(
            reader.duration_ms,
            postprocess([turn.words for turn in heard], settings.language),
            missed=tuple(sorted([*reader.missed, *unheard], key=lambda omission: omission.start_ms)),
            media=reader.media,
            provenance=Provenance(__version__, (stages.detector.model, recognizer.model), asdict(settings)),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.streams.close()


def transcribe(
    path: str | PathLike[str], settings: Settings | None = None, progress: ProgressHook = ignore_progress
) -> Transcript:
    """One file's transcript. For many files, a Transcriber saves loading the models each time."""
    with Transcriber(settings) as transcriber:
        return transcriber.transcribe(path, progress)


def _watched(reader: MediaReader, step: str, progress: ProgressHook) -> Iterator[Samples]:
    done_ms = 0
    for block in reader.blocks():
        # A declared length may be an estimate, and only the end of the work may look like the end.
        progress(Progress(step, done_ms, reader.declared_ms and max(reader.declared_ms, done_ms + 1), "ms"))
        done_ms += duration_ms(block)
        yield block


def _batched(items: Iterable[_Encoded]) -> Iterator[list[_Encoded]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, DECODED_TOGETHER)), [])


def _encode(recognizer: Recognizer[Any, Any], chunk: Chunk) -> _Encoded:
    return _Encoded(chunk, chunk.span, recognizer.encode(recognizer.preprocess(chunk.samples), chunk.span))


def _decode(recognizer: Recognizer[Any, Any], batch: Sequence[_Encoded]) -> list[_Heard]:
    heard = []
    for (chunk, turn, _), words in zip(batch, recognizer.decode([item.state for item in batch]), strict=True):
        words = coverage.credible(coverage.recovered(words, chunk, turn, recognizer), chunk, turn)
        holes = [hole.shifted(chunk.start_ms) for hole in coverage.holes(words, chunk, turn)]
        heard.append(_Heard([coverage.tightened(word, chunk).shifted(chunk.start_ms) for word in words], holes))
    return heard
