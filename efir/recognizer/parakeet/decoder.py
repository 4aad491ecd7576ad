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

    def after(self, piece: int) -> "Context":
        if piece == BLANK:
            return self
        if piece not in self._following:
            self._following[piece] = Context(piece, self.state)
        return self._following[piece]


class Outlook(NamedTuple):
    """What may come next at a frame."""

    chances: dict[int, float]  # of the pieces, and of the blank
    best: int
    durations: list[float]  # the chances of 0 to 4 frames


class Step(NamedTuple):
    context: Context
    frame: int
    outlook: Outlook
    piece: int
    probability: float
    frames: int  # to the next step


def least_frames(piece: int, frame: int, before: Sequence[Step]) -> int:
    """A blank must move on, and so must a path that has stayed too long at one frame."""
    is_stalled = len(before) >= MAX_TOKENS_PER_FRAME - 1 and before[1 - MAX_TOKENS_PER_FRAME].frame == frame
    return int(piece == BLANK or is_stalled)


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
        logits, durations = (
            scores[:, : BLANK + 1],
            np.exp(scores[:, BLANK + 1 :] - scores[:, BLANK + 1 :].max(1)[:, None]),
        )
        best = logits.argmax(axis=1)
        highest = logits[np.arange(len(best)), best]
        rows, pieces = np.divmod(np.flatnonzero(logits > highest[:, None] - DEPTH), BLANK + 1)
        weights = np.exp(logits[rows, pieces] - highest[rows])
        pairs = list(zip(pieces.tolist(), (weights / np.bincount(rows, weights)[rows]).tolist(), strict=True))
        edges = pairwise(rows.searchsorted(np.arange(len(best) + 1)).tolist())
        lengths = (durations / durations.sum(axis=1, keepdims=True)).tolist()
        return list(map(Outlook, (dict(pairs[first:stop]) for first, stop in edges), best.tolist(), lengths)), logits

    def greedy(self, turns: Sequence[Floats]) -> list[list[Step]]:
        """Each turn is the encoder's output, [frames, JOINT_WIDTH]."""
        paths: list[list[Step]] = [[] for _ in turns]
        start = Context()
        places = {index: (start, 0) for index, turn in enumerate(turns) if len(turn)}
        while places:
            contexts, frames = [place[0] for place in places.values()], [turns[i][at] for i, (_, at) in places.items()]
            for (index, (context, frame)), outlook in zip(
                list(places.items()), self.look(contexts, frames)[0], strict=True
            ):
                path, piece, frames_taken = paths[index], outlook.best, outlook.durations.index(max(outlook.durations))
                frames_taken = max(frames_taken, least_frames(piece, frame, path))
                path.append(Step(context, frame, outlook, piece, outlook.chances[piece], frames_taken))
                places[index] = context.after(piece), frame + frames_taken
                if frame + frames_taken >= len(turns[index]):
                    del places[index]
        return paths
