"""pyannote.audio's community-1 pipeline as a diarizer. It needs the `pyannote` extra."""

import os
import warnings
from collections.abc import Mapping
from itertools import groupby, pairwise
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from efir.audio import SAMPLE_RATE, Floats, Samples, crop, duration_ms
from efir.diarization.protocol import Calibration, Heard, Segment
from efir.errors import ModelError, first_line
from efir.models.cache import Weights
from efir.progress import ignore_progress
from efir.transcript import Span

if TYPE_CHECKING:
    from pyannote.core import Annotation

REPOSITORY = "pyannote/speaker-diarization-community-1"
REVISION = "3533c8cf8e369892e6b79ff1bf80f7b0286a54ee"
FILES = (
    "config.yaml",
    "segmentation/pytorch_model.bin",
    "embedding/pytorch_model.bin",
    "plda/plda.npz",
    "plda/xvec_transform.npz",
)
# Unmeasured. The pipeline trusts an embedding from 2 s of speech. Its own threshold only starts VBx off, so this is
# that of speaker-diarization-3.1, also a WeSpeaker ResNet34: a distance of 0.7046 between unit vectors, as a cosine.
CALIBRATION = Calibration(half_reliable_ms=2000, same_speaker=0.75, same_person=None)


class Pyannote:
    """Threads take turns: the pipeline does not promise to be thread-safe, and torch uses every core anyway."""

    calibration = CALIBRATION

    def __init__(self, folder: Path | None) -> None:
        weights = Weights(REPOSITORY, REVISION, FILES, folder)
        self.embedder = weights.as_model("embedder")
        self._lock = Lock()
        with warnings.catch_warnings(action="ignore"):  # about decoding files, which it is never asked to do
            self._pipeline, self._embedding = _load(weights)

    def __call__(self, chunk: Heard) -> list[Segment]:
        import torch

        samples = chunk.samples
        with self._lock, warnings.catch_warnings(action="ignore"):  # numpy's, about the means of no embeddings
            output = self._pipeline({"waveform": torch.tensor(samples)[None], "sample_rate": SAMPLE_RATE})
            speech = speech_spans(output.exclusive_speaker_diarization, duration_ms(samples))
            if not speech:
                return [Segment(Span(0, duration_ms(samples)), self._embed(samples), 0)]
            centroids = dict(zip(output.speaker_diarization.labels(), output.speaker_embeddings, strict=False))
            embeddings = {}
            for speaker in {speaker for _, speaker in speech}:
                # A centroid is NaN if nobody speaks alone for 2 s, and zero for a speaker who has no cluster.
                if (embedding := _unit(centroids.get(speaker, np.zeros(1)))) is None:
                    embedding = self._embed(np.concatenate([crop(samples, at) for at, who in speech if who == speaker]))
                embeddings[speaker] = embedding
        return covering_segments(speech, embeddings, duration_ms(samples))

    def _embed(self, samples: Samples) -> Floats:
        import torch

        long_enough = np.resize(samples, max(len(samples), SAMPLE_RATE))
        (raw,) = self._embedding(torch.tensor(long_enough)[None, None])
        return np.full(len(raw), len(raw) ** -0.5, np.float32) if (unit := _unit(raw)) is None else unit


def speech_spans(exclusive: Annotation, length_ms: int) -> list[tuple[Span, str]]:
    """Who speaks when, in order. The pipeline pads a chunk, and may hear speech in the padding."""
    spans = [
        (Span(max(round(part.start * 1000), 0), min(round(part.end * 1000), length_ms)), speaker)
        for part, _, speaker in exclusive.itertracks(yield_label=True)
    ]
    return [(span, speaker) for span, speaker in spans if span.duration_ms > 0]


def covering_segments(
    speech: list[tuple[Span, str]], embeddings: Mapping[str, Floats], length_ms: int
) -> list[Segment]:
    """A segment for each run of one speaker, up to the middle of the pause before the next."""
    changes = [(one.end_ms + other.start_ms) // 2 for (one, who), (other, after) in pairwise(speech) if who != after]
    speakers = [speaker for speaker, _ in groupby(speaker for _, speaker in speech)]
    return [
        Segment(Span(*edges), embeddings[speaker], sum(span.duration_ms for span, who in speech if who == speaker))
        for edges, speaker in zip(pairwise([0, *changes, length_ms]), speakers, strict=True)
    ]


def _unit(vector: Floats) -> Floats | None:
    length = np.linalg.norm(vector)
    return np.asarray(vector / length, np.float32) if 0 < length < np.inf else None


def _load(weights: Weights) -> tuple[Any, Any]:
    """The pipeline, and its embedding model to call alone."""
    os.environ["PYANNOTE_METRICS_ENABLED"] = "0"  # unless this is set, it reports each use to its makers
    try:
        from pyannote.audio import Pipeline
        from pyannote.audio.pipelines.speaker_verification import PretrainedSpeakerEmbedding
    except ImportError as error:
        raise ModelError(
            f"this diarizer needs an extra ({first_line(error)}): in Efir's checkout, pip install '.[pyannote]'"
        ) from error
    except OSError as error:
        raise ModelError(
            f"cannot import pyannote.audio ({first_line(error)}); torch and torchaudio must both be CPU or CUDA builds"
        ) from error
    folder = _download() if weights.folder is None else weights.fetch(ignore_progress)
    try:
        pipeline: Any = Pipeline.from_pretrained(folder)
        return pipeline, PretrainedSpeakerEmbedding(pipeline.embedding)
    except Exception as error:  # from YAML, pickle, torch or the pipeline itself
        raise ModelError(
            f"cannot load the pipeline in {folder} ({first_line(error)}); copy {REPOSITORY} again"
        ) from error


def _download() -> Path:
    """The model is gated, so this sends the user's token. Cached files cost no request."""
    from efir.models.hub import download_file

    try:
        paths = [download_file(REPOSITORY, REVISION, name) for name in FILES]
    except Exception as error:  # the hub, its HTTP client and its Xet client share no base class
        raise ModelError(
            f"cannot download {REPOSITORY} ({first_line(error)}); "
            "accept its conditions on the model hub and set HF_TOKEN, or give a copy in --diarizer-model"
        ) from error
    return paths[0].parent
