"""Greedy token-and-duration (TDT) decoding of several turns at once."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from efir.audio import Floats
from efir.models.session import Session
from efir.recognizer.parakeet.layout import BLANK, JOINT_WIDTH

MAX_TOKENS_PER_FRAME = 10  # the model's own max_symbols_per_step
MARKS = (",", ".", "?", "!", ":", "▁-")  # in the order of Cues.marks


class Token(NamedTuple):
    piece: int
    frame: int
    frames: int  # the duration that the model gave it
    probability: float
    entropy: float  # of the distribution that it was taken from
    marks: Sequence[float] = ()  # the chance that each of MARKS came instead, at any step since the token before
    capital: float = 0.0  # the share of capitals among the letters that it might have begun with


class Decoder:
    """The turns advance in step, so each weight is read once for all. No turn's result depends on the others."""

    def __init__(self, folder: Path) -> None:
        self._prediction = Session(folder / "prediction.onnx")
        self._joint = Session(folder / "joint.onnx")
        self.pieces: list[str] = json.loads((folder / "pieces.json").read_bytes())
        self._marks = [self.pieces.index(mark) for mark in MARKS]
        initials = [piece.lstrip("▁")[:1] for piece in [*self.pieces[:BLANK], ""]]
        self._cases = np.array([list(map(test, initials)) for test in (str.isupper, str.isalpha)], np.float32)

    def __call__(self, turns: Sequence[Floats]) -> list[list[Token]]:
        """Each turn is the encoder's output, [frames, JOINT_WIDTH]."""
        if not turns:
            return []
        encoded = np.concatenate(turns)
        lengths = np.array([len(turn) for turn in turns])
        offsets = lengths.cumsum() - lengths
        frames, stalled = np.zeros_like(lengths), np.zeros_like(lengths)
        predicted, state = self._prediction(
            tokens=np.full(len(turns), BLANK, np.int64), state=np.zeros((len(turns), 4 * JOINT_WIDTH), np.float32)
        )
        tokens: list[list[Token]] = [[] for _ in turns]
        marks = np.zeros((len(turns), len(MARKS)), np.float32)
        while len(active := np.flatnonzero(frames < lengths)):
            (logits,) = self._joint(sums=encoded[offsets[active] + frames[active]] + predicted[active])
            pieces, durations = logits[:, : BLANK + 1].argmax(axis=1), logits[:, BLANK + 1 :].argmax(axis=1)
            emitted = pieces != BLANK
            chances, entropies = _distributions(logits[:, : BLANK + 1])
            marks[active] += (1 - marks[active].sum(axis=1, keepdims=True)) * chances[:, self._marks]
            if len(rows := active[emitted]):
                chances = chances[emitted]
                capitals, letters = np.einsum("ij,kj->ki", chances, self._cases)
                found = (pieces[emitted], frames[rows], durations[emitted], chances.max(axis=1), entropies[emitted])
                columns = (*found, marks[rows], capitals / letters)
                for row, *fields in zip(rows, *(column.tolist() for column in columns), strict=True):
                    tokens[row].append(Token(*fields))
                marks[rows] = 0
                predicted[rows], state[rows] = self._prediction(tokens=pieces[emitted], state=state[rows])
            stays = emitted & (durations == 0) & (stalled[active] < MAX_TOKENS_PER_FRAME - 1)
            stalled[active] = np.where(stays, stalled[active] + 1, 0)
            frames[active] += np.where(stays, 0, np.maximum(durations, 1))
        return tokens


def _distributions(logits: Floats) -> tuple[Floats, Floats]:
    """Each row's probabilities, and its entropy."""
    logits = np.maximum(logits - logits.max(axis=1, keepdims=True), -40)  # denormal numbers are slow
    weights = np.exp(logits)
    total = weights.sum(axis=1)
    return weights / total[:, None], np.log(total) - np.einsum("ij,ij->i", weights, logits) / total
