"""The token-and-duration (TDT) decoder's two networks, and greedy decoding of several turns at once."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from efir.audio import Floats
from efir.models.session import Session
from efir.recognizer.parakeet.layout import BLANK, JOINT_WIDTH

MAX_TOKENS_PER_FRAME = 10  # the model's own max_symbols_per_step
DEPTH = 9.0  # a piece whose logit is further than this below the best has no chance


class Context:
    """The prediction network after a run of pieces. It is computed when first needed, and hypotheses share it."""

    __slots__ = ("_following", "piece", "predicted", "state")

    def __init__(self, piece: int = BLANK, state: Floats | None = None) -> None:
        self.piece = piece
        self.state = np.zeros(4 * JOINT_WIDTH, np.float32) if state is None else state  # before the piece, at first
        self.predicted: Floats | None = None
        self._following: dict[int, Context] = {}

    def after(self, piece: int) -> Context:
        if piece == BLANK:
            return self
        if piece not in self._following:
            self._following[piece] = Context(piece, self.state)
        return self._following[piece]


class Outlook(NamedTuple):
    """What may come next at a frame."""

    chances: dict[int, float]  # of the pieces, and of the blank
    best: int
    frames: int  # the likeliest duration; trying others gained nothing


class Step(NamedTuple):
    context: Context
    frame: int
    outlook: Outlook
    piece: int
    probability: float
    frames: int  # to the next step


def taken(context: Context, frame: int, outlook: Outlook, piece: int, chance: float, before: Sequence[Step]) -> Step:
    """A blank must move on, and so must a path that has stayed too long at one frame."""
    is_stalled = len(before) >= MAX_TOKENS_PER_FRAME - 1 and before[1 - MAX_TOKENS_PER_FRAME].frame == frame
    return Step(context, frame, outlook, piece, chance, outlook.frames or int(piece == BLANK or is_stalled))


class Decoder:
    """The turns advance in step, so each weight is read once for all. No turn's result depends on the others."""

    def __init__(self, folder: Path) -> None:
        self._prediction = Session(folder / "prediction.onnx")
        self._joint = Session(folder / "joint.onnx")
        self.pieces: list[str] = [*json.loads((folder / "pieces.json").read_bytes()), ""]  # the last is the blank

    def look(self, contexts: Sequence[Context], frames: Sequence[Floats]) -> tuple[list[Outlook], Floats]:
        """The outlook from each context at its frame of the encoder's output, and the logits of all the pieces."""
        if new := list({context: None for context in contexts if context.predicted is None}):
            pieces, states = np.array([one.piece for one in new], np.int64), np.array([one.state for one in new])
            for context, predicted, state in zip(new, *self._prediction(tokens=pieces, state=states), strict=True):
                context.predicted, context.state = predicted, state
        (scores,) = self._joint(sums=np.array(frames) + np.array([context.predicted for context in contexts]))
        logits, durations = scores[:, : BLANK + 1], scores[:, BLANK + 1 :].argmax(axis=1)
        best = logits.argmax(axis=1)
        highest = logits[np.arange(len(best)), best]
        rows, pieces = np.divmod(np.flatnonzero(logits > highest[:, None] - DEPTH), BLANK + 1)
        weights = np.exp(logits[rows, pieces] - highest[rows])
        pairs = list(zip(pieces.tolist(), (weights / np.bincount(rows, weights)[rows]).tolist(), strict=True))
        edges = pairwise(rows.searchsorted(np.arange(len(best) + 1)).tolist())
        chances = (dict(pairs[first:stop]) for first, stop in edges)
        return list(map(Outlook, chances, best.tolist(), durations.tolist(), strict=True)), logits

    def greedy(self, turns: Sequence[Floats]) -> list[list[Step]]:
        """Each turn is the encoder's output, [frames, JOINT_WIDTH]."""
        paths: list[list[Step]] = [[] for _ in turns]
        start = Context()
        places = [(index, start, 0) for index in range(len(turns))]
        while active := [(index, context, frame) for index, context, frame in places if frame < len(turns[index])]:
            outlooks, _ = self.look(
                [context for _, context, _ in active], [turns[at][frame] for at, _, frame in active]
            )
            places = []
            for (index, context, frame), outlook in zip(active, outlooks, strict=True):
                step = taken(context, frame, outlook, outlook.best, outlook.chances[outlook.best], paths[index])
                paths[index].append(step)
                places.append((index, context.after(step.piece), frame + step.frames))
        return paths
