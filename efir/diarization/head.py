"""Efir's own diarizer: a small head reads voices from the recognizer's lower layers, frame by frame."""

import hashlib
from itertools import pairwise

import numpy as np

from efir import data
from efir.audio import DETECTOR_FRAME_MS, Floats, duration_ms
from efir.diarization.changes import find_changes
from efir.diarization.protocol import Calibration, Heard, Segment
from efir.models.session import Session
from efir.transcript import Model, Span

HEAD_FILE = data.FOLDER / "voices.onnx"
LAYERS_USED = 3  # the last of the lower half; alone, layers 1 to 3 make two to four times their errors
FRAME_MS = 80
MELS_PER_FRAME = 8
USUAL_LENGTH = 0.75  # of an embedding; about the least that costs the held-out speakers nothing

# From training/voices/calibrate.py:
COSTS = (1.0, 3.0)  # what a change must gain, in a pause and in mid-speech
# same_person lies above all but the very closest pairs of held-out speakers.
CALIBRATION = Calibration(half_reliable_ms=700, same_speaker=0.65, same_person=0.9)


class VoiceHead:
    calibration = CALIBRATION

    def __init__(self, costs: tuple[float, float] = COSTS) -> None:
        self._costs = costs
        self._session = Session(HEAD_FILE)
        digest = hashlib.sha256(HEAD_FILE.with_suffix(".weights").read_bytes()).hexdigest()
        self.embedder = Model("embedder", "efir-voices", digest[:16])

    def __call__(self, chunk: Heard) -> list[Segment]:
        vectors, speech, busy = self._frames(chunk)
        edges = [0, *find_changes(vectors, busy, self._costs), len(vectors)]
        ends_ms = [edge * FRAME_MS for edge in edges[:-1]] + [duration_ms(chunk.samples)]
        return [
            Segment(Span(*span), *_pooled(vectors[first:stop], speech[first:stop]))
            for (first, stop), span in zip(pairwise(edges), pairwise(ends_ms), strict=True)
        ]

    def _frames(self, chunk: Heard) -> tuple[Floats, Floats, Floats]:
        """For each frame: its weighted voice vector, how far it is speech, and how far its start is from a pause."""
        log_mel, layers = chunk.lower()
        count = len(layers[0])
        log_mel = np.pad(log_mel, ((0, count * MELS_PER_FRAME - len(log_mel)), (0, 0)), "edge")
        vectors, attention = self._session(layers=np.hstack(layers[-LAYERS_USED:]), log_mel=log_mel)
        starts_ms = np.arange(count) * FRAME_MS
        heard_ms = np.arange(len(chunk.speech)) * DETECTOR_FRAME_MS  # the detector is about half a frame late
        speech = np.interp(starts_ms + FRAME_MS / 2, heard_ms, chunk.speech).astype(np.float32)
        weights = attention[:, 0] * speech
        weights *= speech.sum() / max(float(weights.sum()), 1e-6)
        # The detector rides over the short pauses of a quick exchange; the level still dips there.
        level = np.convolve(np.pad(log_mel.mean(axis=1), 6, "edge"), np.full(12, 1 / 12), "valid")  # over 120 ms
        level = level[:-1:MELS_PER_FRAME]
        quiet, loud = np.percentile(level, [3, 60])
        busy = (np.interp(level, [quiet, loud + 1e-3], [0, 1]) + np.interp(starts_ms, heard_ms, chunk.speech)) / 2
        return vectors * weights[:, None], speech, busy.astype(np.float32)


def _pooled(vectors: Floats, speech: Floats) -> tuple[Floats, int]:
    """An embedding, and the length of its speech.

    Voices unlike any in training share a large offset, which makes all their cosines high. Their embeddings stay
    longer than one, so that they are compared by distance, which no offset changes.
    """
    total, speech_ms = vectors.sum(axis=0), float(speech.sum()) * FRAME_MS
    reliability = speech_ms / (speech_ms + CALIBRATION.half_reliable_ms)  # the rest of its length is noise
    length = float(np.linalg.norm(total)) * FRAME_MS / max(speech_ms, FRAME_MS) * reliability**0.5
    return unit(total) * max(length / USUAL_LENGTH, 1), round(speech_ms)


def unit(vector: Floats) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9), np.float32)
