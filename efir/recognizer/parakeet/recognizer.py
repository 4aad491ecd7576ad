"""Parakeet behind the recognizer protocol: layers 1-6 on a chunk, layers 7-24 and the decoder on a turn."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np

from efir import data
from efir.audio import Floats, Samples
from efir.knowledge.guide import Guide
from efir.models.cache import Weights, converted
from efir.models.int8 import exact_weight_limit
from efir.progress import ProgressHook, ignore_progress
from efir.recognizer.parakeet.beam import Alphabet
from efir.recognizer.parakeet.decoder import Decoder
from efir.recognizer.parakeet.doubts import Draft
from efir.recognizer.parakeet.encoder import Encoder, Int8Encoder, Lower
from efir.recognizer.parakeet.layout import FRAME_MS
from efir.recognizer.parakeet.rescoring import Rescorer
from efir.recognizer.parakeet.words import Spelling, no_surer_than, spelled, to_words
from efir.recognizer.protocol import Wanted
from efir.recognizer.splice import Splice
from efir.settings import MAIN_LANGUAGES, SearchName
from efir.transcript import Model, Span, Word

WEIGHTS = Weights(
    "nvidia/parakeet-tdt-0.6b-v3", "541d1f99c6b0c3cd0b11a95167540bb8edefd82b", ("tokenizer.json", "model.safetensors")
)
GRAPH_VERSION = 2  # raise it with any change to what conversion.py writes, the idle units included


class Upper(NamedTuple):
    """One speaker's turns after the whole encoder."""

    splice: Splice
    encoded: Floats  # [frames, JOINT_WIDTH]


def prepare(folder: Path | None, progress: ProgressHook, weight_limit: int | None = None) -> tuple[Path, Model]:
    """The folder of graphs for this processor, built if need be."""
    weights, limit = replace(WEIGHTS, folder=folder), weight_limit or exact_weight_limit()

    def convert(source: Path, target: Path) -> None:
        from efir.recognizer.parakeet import conversion  # onnx is slow to import, and needed only once

        conversion.convert(source, target, limit, progress)

    form = f"v{GRAPH_VERSION}-int{limit.bit_length() + 1}"
    return converted(weights, form, convert, progress), weights.as_model("recognizer")


class Parakeet:
    def __init__(
        self,
        folder: Path | None = None,
        progress: ProgressHook = ignore_progress,
        weight_limit: int | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        graphs, self.model = prepare(folder, progress, weight_limit)
        self._encoder = encoder or Int8Encoder(graphs)
        self.decoder = Decoder(graphs)
        self._alphabet = Alphabet(self.decoder.pieces)
        self.rescorer: Rescorer | None = None
        self._prompt = cache(lambda language: self._encoder.lower(_read_prompt(language)).layers[-1])

    def guided(self, guide: Guide) -> Self:
        guided = copy(self)
        guided.rescorer = Rescorer(self.decoder, self._alphabet, guide)
        return guided

    def preprocess(self, samples: Samples) -> Lower:
        return self._encoder.lower(samples)

    def encode(self, chunk: Lower, turns: Sequence[Span], language: str | None = None) -> Upper:
        """The model takes no language as an input. To lean toward one, it first hears a phrase in it."""
        hidden = chunk.layers[-1]
        firsts = [min(turn.start_ms // FRAME_MS, len(hidden) - 1) for turn in turns]
        parts = [
            hidden[first : max(-(-turn.end_ms // FRAME_MS), first + 1)]
            for first, turn in zip(firsts, turns, strict=True)
        ]
        prompt = self._prompt(language) if language in MAIN_LANGUAGES else hidden[:0]
        splice = Splice(turns, (len(part) * FRAME_MS for part in parts), len(prompt) * FRAME_MS)
        return Upper(splice, self._encoder.upper(np.concatenate([prompt, *parts])))

    def decode(self, speeches: Sequence[Upper], is_wanted: Wanted = bool) -> list[list[Word]]:
        drafts = self.drafts(speeches)
        decoded = [_words(upper, draft.words, "greedy") for upper, draft in zip(speeches, drafts, strict=True)]
        if self.rescorer:
            wanted = [index for index, words in enumerate(decoded) if is_wanted(words)]
            for index, spellings in zip(wanted, self.rescorer([drafts[index] for index in wanted]), strict=True):
                decoded[index] = no_surer_than(decoded[index], _words(speeches[index], spellings, "beam"))
        return decoded

    def drafts(self, speeches: Sequence[Upper]) -> list[Draft]:
        turns = [upper.encoded for upper in speeches]
        pairs = zip(turns, self.decoder.greedy(turns), strict=True)
        return [Draft(turn, path, spelled(path, self.decoder.pieces)) for turn, path in pairs]


def _words(upper: Upper, spellings: Sequence[Spelling], search: SearchName) -> list[Word]:
    return upper.splice.restored(to_words(spellings, upper.splice.span, search))


def _read_prompt(language: str) -> Samples:
    with av.open(data.FOLDER / f"prompt-{language}.flac") as container:  # 16 kHz, mono, 16 bits
        return np.hstack([frame.to_ndarray()[0] / 32768 for frame in container.decode(audio=0)], dtype=np.float32)
