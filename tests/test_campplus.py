"""The embedder around a stand-in model that returns each bin's largest value."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from factories import sample
from huggingface_hub import constants

import efir
from efir.data import SAMPLE
from efir.diarization.campplus import FILE, REPOSITORY, REVISION, CamPlusPlus
from efir.diarization.campplus_diarizer import CamPlusPlusDiarizer
from efir.diarization.filterbank import filterbank
from efir.diarization.head import VoiceHead
from efir.errors import ModelError
from efir.models.graph import write_graph
from efir.pipeline.stages import best_diarizer
from efir.progress import ignore_progress
from efir.transcript import Model


def write_stand_in(path, name="x", shape=("B", "T", 80)):
    with write_graph(path, 127) as graph:
        graph.output("embedding", graph.op("ReduceMax", graph.input(name, shape), axes=[1], keepdims=0))


@pytest.fixture
def embedder(tmp_path):
    write_stand_in(tmp_path / "голоси.onnx", "feats")
    return CamPlusPlus(tmp_path, ignore_progress)


@pytest.mark.parametrize("length", [400, 1600, 48_123])
def test_the_filterbank_is_kaldis(length):
    kaldi = pytest.importorskip("kaldi_native_fbank")
    samples = sample()[8000:][:length] + np.float32(0.01)
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    reference = kaldi.OnlineFbank(options)
    reference.accept_waveform(16_000, samples.tolist())
    expected = [reference.get_frame(index) for index in range(reference.num_frames_ready)]
    np.testing.assert_allclose(filterbank(samples), expected, atol=5e-3)


def test_the_model_reads_filterbanks_less_their_mean(embedder):
    features = filterbank(sample())
    expected = features.max(axis=0) - features.mean(axis=0)
    np.testing.assert_allclose(embedder(sample()), expected / np.linalg.norm(expected), atol=1e-6)


@pytest.mark.parametrize("length", [0, 100, 1600, 64_000])
@pytest.mark.parametrize("gain", [0, 1])
def test_short_sounds_and_silence_have_unit_length(embedder, length, gain):
    embedding = embedder(gain * sample()[8000:][:length])
    assert (embedding.shape, embedding.dtype) == ((80,), np.float32)
    assert np.linalg.norm(embedding) == pytest.approx(1)


def test_threads_do_not_disturb_each_other(embedder):
    pieces = np.array_split(sample(), 12)
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(embedder, pieces)), list(map(embedder, pieces)))


def test_a_download_is_used_without_a_request(tmp_path, monkeypatch):
    snapshot = tmp_path / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "cache"))
    with pytest.raises(
        ModelError, match=f"^cannot download {REPOSITORY} .*; give a folder that holds {FILE} in --diarizer-model$"
    ):
        CamPlusPlus(None, ignore_progress)
    snapshot.mkdir(parents=True)
    write_stand_in(snapshot / FILE)
    embedder = CamPlusPlus(None, ignore_progress)
    assert embedder.model == Model("embedder", REPOSITORY, REVISION)
    assert embedder(sample()).shape == (80,)


def test_a_folder_must_hold_one_model_or_the_known_one(tmp_path):
    with pytest.raises(ModelError, match=r"one \.onnx file, and holds 0"):
        CamPlusPlus(tmp_path / "absent", ignore_progress)
    for name in ("a.onnx", "b.onnx"):
        (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelError, match="and holds 2"):
        CamPlusPlus(tmp_path, ignore_progress)
    write_stand_in(tmp_path / FILE)
    assert CamPlusPlus(tmp_path, ignore_progress).model.name == tmp_path.name


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "a.onnx").write_text("<html>")
    with pytest.raises(ModelError, match=r"cannot read .*a\.onnx as an ONNX model"):
        CamPlusPlus(tmp_path, ignore_progress)


@pytest.mark.parametrize("shape", [("B", 80, "T"), ("B", "T", 64), ("B", "samples")])
def test_a_model_for_other_features_is_refused(tmp_path, shape):
    write_stand_in(tmp_path / "a.onnx", shape=shape)
    with pytest.raises(ModelError, match=r"not a filterbank embedder.*\[batch, frames, 80\]"):
        CamPlusPlus(tmp_path, ignore_progress)


def test_it_is_the_default_where_it_can_be_had_and_the_hub_is_asked_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "cache"))
    assert isinstance(best_diarizer(ignore_progress, may_download=True), VoiceHead)
    assert "CAM++ is not available" in caplog.text

    snapshot = tmp_path / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION
    snapshot.mkdir(parents=True)
    with write_graph(tmp_path / FILE, 127) as graph:
        graph.output("embedding", graph.op("ReduceMax", graph.input("x", [1, "frames", 80]), axes=[1], keepdims=0))
    (tmp_path / FILE).rename(snapshot / FILE)
    assert isinstance(best_diarizer(ignore_progress, may_download=True), VoiceHead)
    CamPlusPlus(None, ignore_progress)
    assert isinstance(best_diarizer(ignore_progress, may_download=False), CamPlusPlusDiarizer)


def test_a_transcript_and_its_voices_name_their_embedder(embedder, tmp_path):
    transcript = efir.transcribe(SAMPLE, efir.Settings(diarizer_model=str(tmp_path), speakers=2))
    assert [turn.speaker for turn in transcript.turns] == ["S1", "S2"]
    assert embedder.model in transcript.provenance.models
    assert {len(speaker.voiceprint.vector) for speaker in transcript.speakers} == {82}
    assert transcript.speakers[0].voiceprint.embedder == f"{tmp_path.name}@{embedder.model.revision}"
