import errno
import os
from pathlib import Path

import pytest

from efir import Archive
from efir.errors import StorageError
from efir.kb.outputs import write_outputs
from efir.kb.source import Source

pytestmark = pytest.mark.databases("sqlite", "postgres")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def write(folder):
    def write(path, content, **files):
        with Archive() as archive:
            files = {suffix: text.encode() for suffix, text in files.items()}
            written = write_outputs(archive.database, Source(Path(path), content), Path(path).name, folder, files)
        return [path.name for path in written]

    return write


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_inputs_with_one_stem_keep_their_own_files_across_runs(write, folder):
    write("/monday/news.mp3", "a", txt="monday")
    write("/tuesday/news.mp4", "b", txt="tuesday", srt="tuesday")
    write("/tuesday/news.mp4", "b", txt="tuesday again")
    write("/monday/news.mp3", "a", txt="monday again")
    assert contents(folder) == {"news.txt": "monday again", "news (2).txt": "tuesday again", "news (2).srt": "tuesday"}


def test_one_stem_is_not_shared_between_formats(write):
    write("/monday/news.mp3", "a", txt="monday")
    assert write("/tuesday/news.mp3", "b", srt="tuesday") == ["news (2).srt"]


def test_a_moved_or_changed_input_replaces_its_files(write, folder):
    write("/a/news.mp3", "a", txt="first")
    write("/b/news.mp3", "a", txt="moved")
    write("/b/news.mp3", "b", txt="changed")
    assert contents(folder) == {"news.txt": "changed"}


def test_a_file_that_efir_did_not_write_is_kept(write, folder):
    (folder / "news.srt").write_text("made by a subtitler")
    assert write("/news.mp3", "a", srt="ours") == ["news (2).srt"]
    assert (folder / "news.srt").read_text() == "made by a subtitler"


def test_a_deleted_file_frees_its_name(write, folder):
    write("/monday/news.mp3", "a", txt="monday")
    (folder / "news.txt").unlink()
    assert write("/tuesday/news.mp3", "b", txt="tuesday") == ["news.txt"]


def test_the_longest_name_fits(write):
    assert write("/" + "ї" * 125 + ".mp3", "a", json="{}") == ["ї" * 115 + ".json"]


def test_a_full_disk_leaves_the_earlier_files(write, folder, monkeypatch):
    write("/news.mp3", "a", txt="whole", srt="whole")
    outcomes = iter([None, OSError(errno.ENOSPC, "No space left on device")])

    def fsync(_):
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(StorageError, match="No space left"):
        write("/news.mp3", "a", txt="new", srt="new")
    assert contents(folder) == {"news.txt": "whole", "news.srt": "whole"}
