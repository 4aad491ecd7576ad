"""The order of stages."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import asdict
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Self

from efir import __version__
from efir.knowledge import Knowledge
from efir.knowledge.guide import Guide
from efir.pipeline.chunks import cut_chunks
from efir.pipeline.media import MediaReader
from efir.pipeline.speakers import assign_speakers
from efir.pipeline.stages import Loader
from efir.pipeline.steering import steered
from efir.pipeline.utterances import EncodedChunk, decode_chunks, encode_chunk
from efir.postprocessor.language import word_languages
from efir.postprocessor.turns import postprocess
from efir.progress import Progress, ProgressHook, ignore_progress
from efir.punctuation.fusion import fused
from efir.settings import Settings
from efir.streams import Streams, usable_cores
from efir.transcript import Omission, Provenance, Transcript

DECODED_TOGETHER = 4  # chunks; this halves the decoder's time, and more would leave cores idle at a file's end


class Transcriber:
    """Loads its models on first use and keeps them. Several threads may call `transcribe` at once."""

    def __init__(self, settings: Settings | None = None, knowledge: Knowledge | None = None) -> None:
        self.settings, self.knowledge = settings or Settings(), knowledge or Knowledge()
        self._guide = Guide(self.knowledge, partial(word_languages, expected=self.settings.language))
        self.streams = Streams(usable_cores())
        self._loader = Loader(self.settings, self.streams.count)

    def knowing(self, knowledge: Knowledge) -> Self:
        """A transcriber with another lexicon and language models. It shares all else, and closes with this one."""
        other = copy(self)
        other.knowledge, other._guide = knowledge, Guide(knowledge, self._guide.languages)
        return other

    def transcribe(self, path: str | PathLike[str], progress: ProgressHook = ignore_progress) -> Transcript:
        settings = self.settings
        with MediaReader(Path(path), self._loader.silero, track=settings.track, channel=settings.channel) as reader:
            self.streams.start(partial(self._guide.prepare, settings.language or "uk"))
            stages = self._loader.stages(progress)
            if settings.search == "beam":
                stages = stages._replace(recognizer=stages.recognizer.guided(self._guide))
            chunks = cut_chunks(reader.blocks(), stages.detector)
            encoded = self.streams.map(partial(encode_chunk, stages), chunks)
            encoded = _watched(encoded, str(path), reader.declared_ms, progress)
            decoded = self.streams.map(partial(decode_chunks, stages.recognizer), _batched(encoded))
            utterances = [utterance for batch in decoded for utterance in batch]
        stretches, speakers = assign_speakers(utterances, stages.diarizer, settings.speakers)
        punctuate = partial(self.streams.map, partial(fused, stages.punctuator)) if stages.punctuator else list
        heard = steered(stretches, settings.language, stages.recognizer, self.streams)
        turns = postprocess(heard, punctuate, self._guide.lexicon, numbers=settings.numbers == "digits")
        progress(Progress(str(path), reader.duration_ms, reader.duration_ms, "ms"))

        unheard = [Omission("speech_without_words", *hole) for utterance in utterances for hole in utterance.holes]
        missed = tuple(sorted([*reader.missed, *unheard], key=lambda omission: omission.start_ms))
        provenance = Provenance(__version__, stages.models, asdict(settings))
        return Transcript(reader.duration_ms, turns, missed, reader.media, provenance, speakers)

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


def _watched(
    chunks: Iterable[EncodedChunk], step: str, declared_ms: int | None, progress: ProgressHook
) -> Iterator[EncodedChunk]:
    def report(done_ms: int) -> None:
        # A declared length may be an estimate, and only the end of the work may look like the end.
        progress(Progress(step, done_ms, declared_ms and max(declared_ms, done_ms + 1), "ms"))

    report(0)
    for encoded in chunks:
        report(encoded.chunk.start_ms + encoded.chunk.span.end_ms)
        yield encoded


def _batched(chunks: Iterable[EncodedChunk]) -> Iterator[list[EncodedChunk]]:
    remaining = iter(chunks)
    return iter(lambda: list(islice(remaining, DECODED_TOGETHER)), [])
