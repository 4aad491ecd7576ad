"""What Efir relies on in the hub's client."""

import logging
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from huggingface_hub import constants
from onnx import helper, numpy_helper

from efir.models import hub
from efir.models.session import Session
from efir.progress import ignore_progress

COMMIT = "0" * 40


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Puts a file into the hub's cache as a download by Xet does: behind two links, in a folder of its own."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache := tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def put(file, etag):
        places = (
            f"blobs/{etag[:2]}/{etag}",
            f"models--a--b/blobs/{etag}",
            f"models--a--b/snapshots/{COMMIT}/{file.name}",
        )
        shared, blob, link = (cache / place for place in places)
        for path in (shared, blob, link):
            path.parent.mkdir(parents=True, exist_ok=True)
        blob.symlink_to(file.rename(shared))
        link.symlink_to(f"../../blobs/{etag}")
        return blob

    return put


def test_a_graph_finds_its_weights_in_the_shared_store(cached, tmp_path):
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [999]) for name in "xy")
    weights = [numpy_helper.from_array(np.full(999, 2, np.float32), "w")]
    graph = helper.make_graph([helper.make_node("Add", ["x", "w"], ["y"])], "g", [x], [y], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="model.onnx.data")
    cached(tmp_path / "model.onnx", "aaaa")
    cached(tmp_path / "model.onnx.data", "bbbb")
    for _ in range(2):
        folder = hub.download("a/b", COMMIT, ["model.onnx", "model.onnx.data"], ignore_progress)
        assert Session(folder / "model.onnx")(x=np.ones(999, np.float32))[0][0] == 3


def test_what_a_killed_download_left_goes_once_the_file_is_whole(cached, tmp_path):
    (tmp_path / "weights").touch()
    blobs = cached(tmp_path / "weights", "aaaa").parent
    for etag in ("aaaa", "bbbb"):
        (blobs / f"{etag}.12345678.incomplete").touch()
    hub.download("a/b", COMMIT, ["weights"], ignore_progress)
    assert {path.name for path in blobs.iterdir()} == {"aaaa", "bbbb.12345678.incomplete"}


def test_xets_two_bars_make_one_that_never_goes_back():
    from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

    steps = []
    bar = hub._bar("Downloading", steps.append)
    with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=logging.ERROR, tqdm_class=bar) as xet:
        for received, written in ((40, 5), (70, 30), (103, 100)):
            rates = {"total_bytes_completion_rate": 1, "total_transfer_bytes_completion_rate": 1}
            counts = {"total_transfer_bytes_completed": received, "total_bytes_completed": written, "total_bytes": 100}
            xet.update_progress(SimpleNamespace(**counts, **rates))
            xet.transfer_bar.refresh()
            xet.reconstruction_bar.refresh()
    assert list(dict.fromkeys((step.done, step.total) for step in steps)) == [
        (0, 100),
        (40, 100),
        (70, 100),
        (100, 100),
    ]


def test_a_timeout_of_years_still_reaches_the_hub(closed_hub, efir, tmp_path):
    url, requests = closed_hub
    empty, years = str(tmp_path / "empty"), "1500000000"
    waits = {"HF_HUB_ETAG_TIMEOUT": years, "HF_HUB_DOWNLOAD_TIMEOUT": years}
    run = efir("transcribe", "--sample", HF_ENDPOINT=url, HF_HUB_CACHE=empty, EFIR_CACHE=empty, **waits)
    assert requests and "403" in run.stderr
