"""The real library, on a tiny pipeline with random weights."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import pairwise

import numpy as np
import pytest
from factories import sample
from huggingface_hub import constants

from efir.diarization.protocol import Heard
from efir.diarization.pyannote import FILES, REPOSITORY, REVISION, Pyannote, covering_segments, speech_spans
from efir.errors import ModelError
from efir.transcript import Model, Span

# Lightning and torchaudio warn of their own deprecations.
pytestmark = pytest.mark.filterwarnings("ignore")

CONFIG = """
pipeline:
  name: pyannote.audio.pipelines.SpeakerDiarization
  params:
    clustering: VBxClustering
    segmentation: $model/segmentation
    segmentation_step: 0.5
    embedding: $model/embedding
    embedding_exclude_overlap: true
    plda: $model/plda
params:
  clustering: {threshold: 0.6, Fa: 0.07, Fb: 0.8}
  segmentation: {min_duration_off: 0.0}
"""
NOBODY, ONE_VOICE, TWO_AT_ONCE = 0, 1, 4  # among the segmentation's classes


def write_pipeline(folder, always_hears):
    if not (find_spec("pyannote") and find_spec("pyannote.audio")):
        pytest.skip("needs the pyannote extra")
    os.environ["PYANNOTE_METRICS_ENABLED"] = "0"
    import lightning
    import torch
    from pyannote.audio.core.task import Problem, Resolution, Specifications
    from pyannote.audio.models.embedding import XVectorSincNet
    from pyannote.audio.models.segmentation import PyanNet

    torch.manual_seed(0)
    segmentation = PyanNet(lstm={"hidden_size": 4, "num_layers": 1}, linear={"num_layers": 0})
    segmentation.specifications = Specifications(
        Problem.MONO_LABEL_CLASSIFICATION, Resolution.FRAME, 2.0, classes=list("abc"), powerset_max_classes=2
    )
    segmentation.build()
    segmentation.classifier.bias.data[always_hears] = 100
    embedding = XVectorSincNet(dimension=8)
    embedding.specifications = Specifications(Problem.REPRESENTATION, Resolution.CHUNK, 2.0)
    for name, model in {"segmentation": segmentation, "embedding": embedding}.items():
        checkpoint = {
            "state_dict": model.state_dict(),
            "hyper_parameters": dict(model.hparams),
            "pytorch-lightning_version": lightning.__version__,
        }
        model.on_save_checkpoint(checkpoint)
        (folder / name).mkdir(parents=True)
        torch.save(checkpoint, folder / name / "pytorch_model.bin")
    (folder / "plda").mkdir()
    np.savez(folder / "plda/xvec_transform.npz", mean1=np.zeros(8), mean2=np.zeros(8), lda=np.eye(8))
    np.savez(folder / "plda/plda.npz", mu=np.zeros(8), tr=np.eye(8), psi=np.ones(8))
    (folder / "config.yaml").write_text(CONFIG)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_pipeline(tmp_path_factory.mktemp("pipeline"), ONE_VOICE)


def heard(length_ms, start_ms=0):
    return Heard(sample()[16 * start_ms :][: 16 * length_ms], np.ones(length_ms // 32, np.float32), None)


def assert_covers(segments, length_ms):
    assert (segments[0].span.start_ms, segments[-1].span.end_ms) == (0, length_ms)
    assert all(one.span.end_ms == other.span.start_ms for one, other in pairwise(segments))
    for segment in segments:
        assert (segment.embedding.shape, segment.embedding.dtype) == ((8,), np.float32)
        assert np.linalg.norm(segment.embedding) == pytest.approx(1)


def test_boundaries_fall_in_the_middle_of_pauses():
    core = pytest.importorskip("pyannote.core")
    exclusive = core.Annotation()
    for start, end, speaker in [(5, 6, "B"), (0.5, 2, "A"), (2.4, 4, "A"), (6, 8.5, "A"), (9, 10, "C")]:
        exclusive[core.Segment(start, end)] = speaker
    segments = covering_segments(speech_spans(exclusive, 8000), {"A": [1, 0], "B": [0, 1]}, 8000)
    assert segments == [
        (Span(0, 4500), [1, 0], 5100),
        (Span(4500, 6000), [0, 1], 1000),
        (Span(6000, 8000), [1, 0], 5100),
    ]


@pytest.mark.parametrize("length_ms", [100, 3500])
def test_one_voice_is_one_segment(folder, length_ms):
    segments = Pyannote(folder)(heard(length_ms))
    assert_covers(segments, length_ms)
    assert [segment.speech_ms for segment in segments] == [pytest.approx(length_ms, abs=50)]


def test_no_speech_is_one_segment_without_weight(tmp_path):
    segments = Pyannote(write_pipeline(tmp_path, NOBODY))(heard(1500)._replace(samples=np.zeros(24_000, np.float32)))
    assert_covers(segments, 1500)
    assert [segment.speech_ms for segment in segments] == [0]


def test_a_speaker_without_a_centroid_is_embedded_from_the_audio(tmp_path):
    diarizer = Pyannote(write_pipeline(tmp_path, TWO_AT_ONCE))
    first, second = diarizer(heard(2000)), diarizer(heard(2000, 3000))
    assert_covers(first, 2000)
    assert not np.array_equal(first[0].embedding, second[0].embedding)


def test_threads_get_what_one_caller_gets(folder):
    diarizer, chunks = Pyannote(folder), [heard(2000, start_ms) for start_ms in (0, 2000, 4000)]
    with ThreadPoolExecutor(3) as pool:
        together = [segments[0].embedding for segments in pool.map(diarizer, chunks)]
    np.testing.assert_allclose(together, [diarizer(chunk)[0].embedding for chunk in chunks], atol=1e-6)


def test_telemetry_is_off(folder, monkeypatch):
    from pyannote.audio.telemetry import metrics

    monkeypatch.setenv("PYANNOTE_METRICS_ENABLED", "true")
    monkeypatch.setattr(metrics, "tracer", None)  # any report would fail here, before it is sent
    Pyannote(folder)(heard(100))
    assert not metrics.is_metrics_enabled()


def test_a_download_is_used_without_a_request(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=f"^cannot download {REPOSITORY} .*set HF_TOKEN, or give a copy.*$"):
        Pyannote(None)
    shutil.copytree(folder, tmp_path / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION)
    assert Pyannote(None).embedder == Model("embedder", REPOSITORY, REVISION)


def test_a_damaged_folder_is_named(folder, tmp_path):
    with pytest.raises(ModelError, match=r"lacks config\.yaml"):
        Pyannote(tmp_path)
    (shutil.copytree(folder, tmp_path / "copy") / FILES[1]).write_text("a pointer, not the weights")
    with pytest.raises(ModelError, match=r"^cannot load the pipeline in .*copy \(.*again$"):
        Pyannote(tmp_path / "copy")


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyannote.audio", None)
    with pytest.raises(ModelError, match=r"pip install '\.\[pyannote\]'"):
        Pyannote(None)
