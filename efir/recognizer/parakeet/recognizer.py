"""Parakeet behind the recognizer protocol: layers 1-6 on a chunk, layers 7-24 and the decoder on a turn."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from efir.audio import Floats, Samples
from efir.models.cache import Weights, converted
from efir.models.int8 import exact_weight_limit
from efir.models.session import Session
from efir.progress import ProgressHook, ignore_progress
from efir.recognizer.parakeet.decoder import Decoder
from efir.recognizer.parakeet.features import power_spectrum
from efir.recognizer.parakeet.layout import FRAME_MS
from efir.recognizer.parakeet.words import Spelling, spell, to_words
from efir.transcript import Span, Word

WEIGHTS = Weights(
    "nvidia/parakeet-tdt-0.6b-v3", "541d1f99c6b0c3cd0b11a95167540bb8edefd82b", ("tokenizer.json", "model.safetensors")
)
GRAPH_VERSION = 1  # raise it with any change to what conversion.py writes


class Lower(NamedTuple):
    """A chunk after the encoder's lower half."""

    log_mel: Floats  # [frames of 10 ms, MEL_BINS]
    layers: Sequence[Floats]  # each [frames, WIDTH]


class Upper(NamedTuple):
    """A turn after the whole encoder."""

    turn: Span
    encoded: Floats  # [frames, JOINT_WIDTH]


class Parakeet:
    def __init__(
        self, folder: Path | None = None, progress: ProgressHook = ignore_progress, weight_limit: int | None = None
    ) -> None:
        weights, limit = replace(WEIGHTS, folder=folder), weight_limit or exact_weight_limit()

        def convert(source: Path, target: Path) -> None:
            from efir.recognizer.parakeet import conversion  # onnx is slow to import, and needed only once

            conversion.convert(source, target, limit, progress)

        graphs = converted(weights, f"v{GRAPH_VERSION}-int{limit.bit_length() + 1}", convert, progress)
        self.model = weights.as_model("recognizer")
        self._lower = Session(graphs / "lower.onnx")
        self._upper = Session(graphs / "upper.onnx")
        self._decoder = Decoder(graphs)
        self._pieces: list[str] = json.loads((graphs / "pieces.json").read_bytes())

    def preprocess(self, samples: Samples) -> Lower:
        log_mel, *layers = (output[0] for output in self._lower(power=power_spectrum(samples)[None]))
        return Lower(log_mel, layers)

    def encode(self, chunk: Lower, turn: Span) -> Upper:
        hidden = chunk.layers[-1]
        first = min(turn.start_ms // FRAME_MS, len(hidden) - 1)
        stop = max(-(-turn.end_ms // FRAME_MS), first + 1)
        return Upper(turn, self._upper(hidden=hidden[None, first:stop])[0][0])

    def decode(self, turns: Sequence[Upper]) -> list[list[Word]]:
        return [to_words(spellings, upper.turn) for upper, spellings in zip(turns, self.spell(turns), strict=True)]

    def spell(self, turns: Sequence[Upper]) -> list[list[Spelling]]:
        return [spell(tokens, self._pieces) for tokens in self._decoder([upper.encoded for upper in turns])]
