"""The order of stages."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import asdict, replace
from functools import partial
from itertools import chain, islice, repeat
from os import PathLike
from pathlib import Path
from typing import Any, Self

from efir import __version__
from efir.audio import Samples, duration_ms
from efir.knowledge import Knowledge
from efir.knowledge.guide import Guide
from efir.knowledge.lexicon import Lexicon
from efir.pipeline.checkpoints import Checkpoints
from efir.pipeline.chunks import Chunk, cut_chunks
from efir.pipeline.media import MediaReader
from efir.pipeline.speakers import assign_speakers
from efir.pipeline.stages import Loader, Stages
from efir.pipeline.steering import steered
from efir.pipeline.utterances import EncodedChunk, Utterance, decode_chunks, encode_chunk
from efir.postprocessor.language import word_languages
from efir.postprocessor.turns import postprocess
from efir.progress import Progress, ProgressHook, ignore_progress
from efir.punctuation.fusion import fused
from efir.recognizer.protocol import Recognizer
from efir.settings import Settings
from efir.streams import Streams, usable_cores
from efir.transcript import Omission, Provenance, Transcript

DECODED_TOGETHER = 4  # chunks; this halves the decoder's time, and more would leave cores idle at a file's end
SMALL_BATCHES = 6  # after about six minutes that end matters less, and the batches are twice as large
GPU_BATCH = 8  # more streams than cores: they wait for the GPU, and their calls make its batches
READ_AHEAD_MS = 240_000  # further than the reader gets ahead of the encoder on a few cores


class Transcriber:
    """Loads its models on first use and keeps them. Several threads may call `transcribe` at once."""

    def __init__(self, settings: Settings | None = None, knowledge: Knowledge | None = None) -> None:
        self.settings, self.knowledge = settings or Settings(), knowledge or Knowledge()
        self._guide = _guide(self.knowledge, self.settings)
        self.streams = Streams(usable_cores() + GPU_BATCH * (self.settings.device != "cpu"))
        self._loader = Loader(self.settings, self.streams.count)

    def knowing(self, knowledge: Knowledge, language: str | None = None) -> Self:
        """One with other knowledge, and another language if given. It shares all else, and closes with this one."""
        other = copy(self)
        other.settings = replace(self.settings, language=language or self.settings.language)
        other.knowledge, other._guide = knowledge, _guide(knowledge, other.settings)
        return other

    def load(self, progress: ProgressHook = ignore_progress) -> Stages:
        """Fetches and loads the models now, and not with the first file."""
        stages = self._loader.stages(progress)
        is_guided = self.settings.search == "beam"
        return stages._replace(recognizer=stages.recognizer.guided(self._guide)) if is_guided else stages

    def load_the_rest(self, stages: Stages) -> None:
        """Starts on what is needed only after the encoder. That is mostly Python's work, and the encoder's is not."""

        def load() -> None:
            self._guide.prepare(self.settings.language or "uk")
            stages.punctuator()

        self.streams.start(load)

    @property
    def lexicon(self) -> Lexicon:
        return self._guide.lexicon

    def provenance(self, stages: Stages) -> Provenance:
        return Provenance(__version__, stages.models, asdict(self.settings))

    def transcribe(
        self,
        path: str | PathLike[str],
        progress: ProgressHook = ignore_progress,
        checkpoints: Checkpoints | None = None,
        listen: Callable[[Samples], None] = lambda _: None,
    ) -> Transcript:
        """`listen` is given all the audio, block by block, as it is read."""
        settings, kept = self.settings, checkpoints or Checkpoints()
        path = path if isinstance(path, Path) else Path(path)  # one in a bucket must keep its class
        with MediaReader(path, self._loader.silero, track=settings.track, channel=settings.channel) as reader:
            stages = self.load(progress)
            watch, resume_ms = _Watch(str(path), reader.declared_ms, progress), kept.until_ms
            chunks = cut_chunks(watch.blocks(reader.blocks(), listen), stages.detector)
            unheard: Iterator[Chunk] = (chunk for chunk in chunks if chunk.start_ms >= resume_ms)
            unheard = _after_the_first(unheard, partial(self.load_the_rest, stages))
            encoded = watch.chunks(self.streams.map(partial(encode_chunk, stages), unheard))
            for decoded in self.streams.map(partial(_decoded, stages.recognizer), _batched(encoded)):
                kept.add(*decoded)
        utterances = kept.utterances
        stretches, speakers = assign_speakers(utterances, stages.diarizer, settings.speakers)
        punctuate = partial(self.streams.map, partial(fused, tagger)) if (tagger := stages.punctuator()) else list
        heard = steered(stretches, settings.language, stages.recognizer, self.streams)
        turns = postprocess(heard, punctuate, self.lexicon, numbers=settings.numbers == "digits")
        progress(Progress(str(path), reader.duration_ms, reader.duration_ms, "ms"))

        holes = [Omission("speech_without_words", *hole) for utterance in utterances for hole in utterance.holes]
        missed = tuple(sorted([*reader.missed, *holes], key=lambda omission: omission.start_ms))
        return Transcript(reader.duration_ms, turns, missed, reader.media, self.provenance(stages), speakers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.streams.close()


def transcribe(
    path: str | PathLike[str],
    settings: Settings | None = None,
    progress: ProgressHook = ignore_progress,
    knowledge: Knowledge | None = None,
) -> Transcript:
    """One file's transcript. For many files, a Transcriber saves loading the models each time."""
    with Transcriber(settings, knowledge) as transcriber:
        return transcriber.transcribe(path, progress)


class _Watch:
    """Reports how far the chunks are. Through silence, or audio that was heard before, it follows the reader."""

    def __init__(self, step: str, declared_ms: int | None, progress: ProgressHook) -> None:
        self._step, self._declared_ms, self._progress, self._done_ms = step, declared_ms, progress, -1
        self._report(0)

    def blocks(self, blocks: Iterable[Samples], listen: Callable[[Samples], None]) -> Iterator[Samples]:
        read_ms = 0
        for block in blocks:
            listen(block)
            read_ms += duration_ms(block)
            self._report(read_ms - READ_AHEAD_MS)
            yield block

    def chunks(self, chunks: Iterable[EncodedChunk]) -> Iterator[EncodedChunk]:
        for encoded in chunks:
            self._report(encoded.chunk.start_ms + encoded.chunk.span.end_ms)
            yield encoded

    def _report(self, done_ms: int) -> None:
        if done_ms > self._done_ms:
            self._done_ms, declared_ms = done_ms, self._declared_ms
            # A declared length may be an estimate, and only the end of the work may look like the end.
            self._progress(Progress(self._step, done_ms, declared_ms and max(declared_ms, done_ms + 1), "ms"))


def _guide(knowledge: Knowledge, settings: Settings) -> Guide:
    return Guide(knowledge, partial(word_languages, expected=settings.language))


def _decoded(recognizer: Recognizer[Any, Any], chunks: list[EncodedChunk]) -> tuple[int, list[Utterance]]:
    return chunks[-1].chunk.start_ms + 1, decode_chunks(recognizer, chunks)


def _batched(chunks: Iterable[EncodedChunk]) -> Iterator[list[EncodedChunk]]:
    remaining, sizes = iter(chunks), chain(repeat(DECODED_TOGETHER, SMALL_BATCHES), repeat(2 * DECODED_TOGETHER))
    return iter(lambda: list(islice(remaining, next(sizes))), [])


def _after_the_first(chunks: Iterator[Chunk], act: Callable[[], None]) -> Iterator[Chunk]:
    yield from islice(chunks, 1)
    act()
    yield from chunks
