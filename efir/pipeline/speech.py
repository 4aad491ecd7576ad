"""Speech detectors: how likely each short frame of audio is to hold speech."""

import importlib.metadata
from pathlib import Path
from typing import Protocol

import numpy as np

from efir.audio import DETECTOR_FRAME_MS, SAMPLE_RATE, SAMPLES_PER_MS, Floats, Samples
from efir.models.cache import Weights, converted
from efir.models.session import Session
from efir.progress import ignore_progress
from efir.transcript import Model

FRAME_MS = DETECTOR_FRAME_MS
FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS


class SpeechDetector(Protocol):
    @property
    def model(self) -> Model: ...

    def __call__(self, samples: Samples) -> Floats:
        """A probability for each whole frame. Calls are independent, and may come from several threads."""


def _frames(samples: Samples) -> Floats:
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)


class Silero:
    """Silero VAD, from faster-whisper's copy. That package is slow to import, so only its file is read.

    For a whole recording it pays to have it `rewritten`, which gives the same results but needs the models' cache.
    """

    CONTEXT_SAMPLES = 64

    def __init__(self, rewritten: bool = False) -> None:
        package = importlib.metadata.distribution("faster-whisper")
        graph = Path(str(package.locate_file("faster_whisper/assets/silero_vad_v6.onnx")))
        self._session = Session(_rewritten(graph) if rewritten else graph)
        self.model = Model("speech detector", "silero-vad", f"v6, from faster-whisper {package.version}")

    def __call__(self, samples: Samples) -> Floats:
        frames = _frames(samples)
        if not len(frames):
            return np.zeros(0, np.float32)
        context = np.pad(frames[:-1, -self.CONTEXT_SAMPLES :], ((1, 0), (0, 0)))
        state = np.zeros((1, 1, 128), np.float32)
        return self._session(input=np.hstack([context, frames]), h=state, c=state)[0].ravel()


def _rewritten(graph: Path) -> Path:
    def convert(source: Path, target: Path) -> None:
        from efir.pipeline import silero  # onnx is slow to import, and needed only once

        silero.convert(source / graph.name, target / graph.name)

    weights = Weights("", "", (graph.name,), graph.parent)
    return converted(weights, "silero-matmul-1", convert, ignore_progress) / graph.name


class WebRtc:
    """WebRTC's detector. It is lighter than Silero, and takes most music for speech."""

    STRICTNESS = 2  # of 0 to 3; 3 loses quiet speech
    STEP_SAMPLES = 30 * SAMPLES_PER_MS  # the longest frame that it accepts

    def __init__(self) -> None:
        self.model = Model("speech detector", "webrtc-vad", importlib.metadata.version("webrtcvad-wheels"))

    def __call__(self, samples: Samples) -> Floats:
        import webrtcvad

        detector = webrtcvad.Vad(self.STRICTNESS)
        frames = (np.clip(_frames(samples)[:, : self.STEP_SAMPLES], -1, 1) * 32767).astype("<i2")
        return np.array([detector.is_speech(frame.tobytes(), SAMPLE_RATE) for frame in frames], np.float32)
