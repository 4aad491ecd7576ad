import errno
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from efir.errors import ModelError
from efir.models.cache import Weights, converted
from efir.progress import ignore_progress


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "cache"))
    (tmp_path / "weights").write_text("one")
    return Weights("nobody/model", "main", ("weights",), tmp_path)


def copy(source, target):
    (target / "graph").write_text((source / "weights").read_text())


def test_callers_at_once_convert_once_and_see_it_whole(weights):
    calls = []

    def slow(source, target):
        calls.append(source)
        time.sleep(0.2)
        copy(source, target)

    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda _: (converted(weights, "v1", slow, ignore_progress) / "graph").read_text(), range(3))
        assert list(found) == ["one"] * 3
    assert len(calls) == 1


def test_a_failed_conversion_leaves_nothing_and_is_tried_again(weights, tmp_path):
    def fills_the_disk(source, target):
        (target / "graph").write_text("o")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ModelError, match="No space left on device"):
        converted(weights, "v1", fills_the_disk, ignore_progress)
    assert not list((tmp_path / "cache").glob("*/graph"))
    assert (converted(weights, "v1", copy, ignore_progress) / "graph").read_text() == "one"


def test_changed_weights_are_converted_again(weights, tmp_path):
    converted(weights, "v1", copy, ignore_progress)
    (tmp_path / "weights").write_text("another")
    assert (converted(weights, "v1", copy, ignore_progress) / "graph").read_text() == "another"
